fn main() {
    offlink_app::start();
}
