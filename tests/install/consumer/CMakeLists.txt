# A user's project: it knows Crosswarp only through find_package.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES C CXX)

find_package(crosswarp 0.1 REQUIRED)

add_executable(hello ${EXAMPLES}/hello.cpp)
target_link_libraries(hello PRIVATE crosswarp::crosswarp)

add_executable(exp_body ${EXAMPLES}/exp_body.c)
target_link_libraries(exp_body PRIVATE crosswarp::mlxc)
