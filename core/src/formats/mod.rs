//! Reads host files, containers and images into the inventory.
