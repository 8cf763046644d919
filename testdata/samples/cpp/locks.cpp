// Planted: a key with no order, a copied unique_ptr and a misspelt member.
#include <memory>
#include <set>
#include <vector>

struct Lock { int rise; };

int total() {
  std::set<Lock> locks;
  locks.insert(Lock{3});
  std::vector<std::unique_ptr<Lock>> owned;
  auto one = std::make_unique<Lock>();
  owned.push_back(one);
  return one->raise;
}
