# Debian's packages and a sourced ROS installation both have pkg-config files, and these need no catkin.
find_package(PkgConfig REQUIRED)
pkg_check_modules(ROS REQUIRED IMPORTED_TARGET roscpp sensor_msgs nav_msgs std_msgs)

add_executable(tussock_ros fields.cpp main.cpp node.cpp settings.cpp)
target_link_libraries(tussock_ros PRIVATE Tussock::pipeline tussock_internals PkgConfig::ROS)
if(TUSSOCK_INSTALL)
  include(GNUInstallDirs)
  install(TARGETS tussock_ros)
endif()
