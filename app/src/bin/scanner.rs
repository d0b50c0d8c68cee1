fn main() {
    offlink_app::scanner::serve();
}
