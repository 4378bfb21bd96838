"""The names of the kinds of run that linking adds. A relinked calibration is a calibration."""

DRIFT = "drift"
JOINT_LINK = "joint_link"
