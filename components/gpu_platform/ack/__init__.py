"""Alibaba Cloud's ACK, which supplies the driver, the runtime, a device plugin and GPU monitoring."""
