# pdetrial builds this itself, with its own compiler, whenever the method is used and has changed.
cmake_minimum_required(VERSION 3.28)
project(method LANGUAGES C CXX)
find_package(pdetrial REQUIRED)

pdetrial_add_method(method method.cpp)
target_link_libraries(method PRIVATE pdetrial::neural)
