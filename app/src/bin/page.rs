fn main() {
    gloo::utils::document().set_title("offlink");
}
