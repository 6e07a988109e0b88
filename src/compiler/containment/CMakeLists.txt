add_library(crosswarp_containment OBJECT contain.cpp signals.cpp ${crosswarp_system}.cpp)
target_link_libraries(crosswarp_containment PUBLIC crosswarp_core crosswarp_llvm Threads::Threads)
