#pragma once

namespace clang {
class CXXRecordDecl;
}

namespace crosswarp::metal {

/// In Metal, as in C++17, a struct whose constructors are all `= default` is still an aggregate.
void restore_aggregate(clang::CXXRecordDecl& record);

}  // namespace crosswarp::metal
