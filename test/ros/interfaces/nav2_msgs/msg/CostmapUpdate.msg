std_msgs/Header header  # jazzy+
uint32 x  # jazzy+
uint32 y  # jazzy+
uint32 size_x  # jazzy+
uint32 size_y  # jazzy+
uint8[] data  # jazzy+
