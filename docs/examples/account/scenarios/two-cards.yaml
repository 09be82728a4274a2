name: two cards draw on one account
system: account
actors:
  card:
    count: 2
    steps:
      - withdraw: {amount: {between: [1, 100]}, may_throw: insufficient}
