//! What offlink says about a link, and how sure it is. None of these tests needs a compiler.

mod bounds;
mod causes;
mod doubts;
mod layers;
mod redaction;
mod released_api;
