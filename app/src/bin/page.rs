fn main() {
    offlink_app::start_page();
}
