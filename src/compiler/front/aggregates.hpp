#pragma once

namespace clang {
class CXXRecordDecl;
}

namespace crosswarp::front {

/// As in C++17, a struct whose constructors are all `= default` is still an aggregate.
void restore_aggregate(clang::CXXRecordDecl& record);

}  // namespace crosswarp::front
