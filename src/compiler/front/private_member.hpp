#pragma once

namespace crosswarp::front {

/// Reaches a private member of one of Clang's classes. The arguments of an explicit instantiation
/// may name such a member, so after `template struct Expose<Tag, &Class::member>;` the call
/// `member_of(Tag{})` returns that pointer. `Tag` declares `friend auto member_of(Tag);`.
template <class Tag, auto member>
struct Expose {
  friend auto member_of(Tag) { return member; }
};

}  // namespace crosswarp::front
