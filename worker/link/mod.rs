//! Carries a plan out with real tools: device links, bundling, registration and the host link.
