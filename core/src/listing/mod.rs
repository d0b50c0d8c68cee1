//! Answers questions about files with no link: what is inside, and whether it runs on a GPU.
