name: transfers round a ring of accounts all finish
system: threads
with:
  accounts: {alice: 100, bob: 100, carol: 100}
actors:
  alice:
    - transfer: {from: alice, to: bob, amount: 10, returns: true}
    - transfer: {from: alice, to: carol, amount: 500, returns: false}
  bob:
    - transfer: {from: bob, to: carol, amount: 20, returns: true}
  carol:
    - transfer: {from: carol, to: alice, amount: 40, returns: true}
expect:
  balances: {alice: 130, bob: 90, carol: 80}
