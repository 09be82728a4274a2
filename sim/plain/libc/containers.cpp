// The accesses of libstdc++'s trees, lists and hashes, whose code is not in its headers.
#include <cstddef>

#include "plain/library_call.hpp"

namespace heddle::detail::plain {

// The library's ABI fixes these two.
struct TreeNode {
  int colour;
  TreeNode* parent;  ///< In a tree's header, the root.
  TreeNode* left;
  TreeNode* right;
};
struct ListNode {
  ListNode* next;
  ListNode* previous;
};

namespace {

void note_link_read(LibraryCall call, const void* link) { call.reads(link, sizeof(void*)); }
void note_link_write(LibraryCall call, const void* link) { call.writes(link, sizeof(void*)); }

}  // namespace

// Rebalancing may move any node. It counts as writing the root, where every search begins.
HEDDLE_REPLACE_SYMBOL(void, tree_insert,
                      "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_",
                      (bool left, TreeNode* node, TreeNode* parent, TreeNode* header)) {
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL) {
    note_link_write(call, &header->parent);
    note_link_write(call, left ? &parent->left : &parent->right);
    call.writes(node, sizeof *node);
  }
  real_tree_insert()(left, node, parent, header);
}

HEDDLE_REPLACE_SYMBOL(TreeNode*, tree_erase,
                      "_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_",
                      (TreeNode * node, TreeNode* header)) {
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL) {
    call.writes(node, sizeof *node);
    note_link_write(call, &header->parent);
  }
  return real_tree_erase()(node, header);
}

#define HEDDLE_TREE_WALK(name, symbol, link)                          \
  HEDDLE_REPLACE_SYMBOL(TreeNode*, name, symbol, (TreeNode * node)) { \
    note_link_read(HEDDLE_LIBRARY_CALL, &node->link);                 \
    return real_##name()(node);                                       \
  }
HEDDLE_TREE_WALK(tree_next, "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", right)
HEDDLE_TREE_WALK(const_tree_next, "_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base", right)
HEDDLE_TREE_WALK(tree_previous, "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base", left)
HEDDLE_TREE_WALK(const_tree_previous, "_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base", left)

HEDDLE_REPLACE_SYMBOL(void, list_insert, "_ZNSt8__detail15_List_node_base7_M_hookEPS0_",
                      (ListNode * node, ListNode* before)) {
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL) {
    note_link_write(call, &before->previous);
    note_link_write(call, &before->previous->next);
    call.writes(node, sizeof *node);
  }
  real_list_insert()(node, before);
}

HEDDLE_REPLACE_SYMBOL(void, list_erase, "_ZNSt8__detail15_List_node_base9_M_unhookEv",
                      (ListNode * node)) {
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL) {
    call.reads(node, sizeof *node);
    note_link_write(call, &node->previous->next);
    note_link_write(call, &node->next->previous);
  }
  real_list_erase()(node);
}

HEDDLE_REPLACE_SYMBOL(void, list_splice, "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_",
                      (ListNode * before, ListNode* first, ListNode* end)) {
  if (const LibraryCall call = HEDDLE_LIBRARY_CALL; call && before != end) {
    for (const ListNode* node : {before, first, end}) {
      note_link_write(call, &node->previous);
      note_link_write(call, &node->previous->next);
    }
  }
  real_list_splice()(before, first, end);
}

HEDDLE_REPLACE_SYMBOL(void, list_reverse, "_ZNSt8__detail15_List_node_base10_M_reverseEv",
                      (ListNode * header)) {
  HEDDLE_LIBRARY_CALL.writes(header, sizeof *header);
  real_list_reverse()(header);
}

HEDDLE_REPLACE_SYMBOL(void, list_swap, "_ZNSt8__detail15_List_node_base4swapERS0_S1_",
                      (ListNode * one, ListNode* other)) {
  HEDDLE_LIBRARY_CALL.writes(one, sizeof *one);
  HEDDLE_LIBRARY_CALL.writes(other, sizeof *other);
  real_list_swap()(one, other);
}

HEDDLE_REPLACE_SYMBOL(std::size_t, hash_bytes, "_ZSt11_Hash_bytesPKvmm",
                      (const void* bytes, std::size_t size, std::size_t seed)) {
  HEDDLE_LIBRARY_CALL.reads(bytes, size);
  return real_hash_bytes()(bytes, size, seed);
}

}  // namespace heddle::detail::plain
