// Threads that compute and catch a panic.
#[inline(never)]
fn hot(mut x: u64) -> u64 {
    for _ in 0..100_000_000 {
        x = (x ^ (x >> 7)).wrapping_mul(6364136223846793005);
    }
    x
}

fn main() {
    let work = |seed| {
        assert!(std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err());
        hot(seed)
    };
    let threads: Vec<_> = (1..4).map(|i| std::thread::spawn(move || work(i))).collect();
    for thread in threads {
        println!("{}", thread.join().unwrap());
    }
}
