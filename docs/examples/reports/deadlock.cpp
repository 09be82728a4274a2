// Two transfers lock the same two accounts in opposite orders.
#include <mutex>
#include <thread>
#include <vector>

struct Account {
  std::mutex mutex;
  int balance = 100;
};

void transfer(Account& from, Account& to, int amount) {
  const std::lock_guard first(from.mutex);
  const std::lock_guard second(to.mutex);
  from.balance -= amount;
  to.balance += amount;
}

int main() {
  std::vector<Account> accounts(2);
  std::thread other([&] { transfer(accounts[0], accounts[1], 10); });
  transfer(accounts[1], accounts[0], 20);
  other.join();
}
