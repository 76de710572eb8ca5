//! The busy process: two threads that spin, thrash memory and sleep in random bursts.

use std::hint::black_box;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Runs until it is dropped.
pub struct Neighbour(Child);

impl Neighbour {
    pub fn start() -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        Self(
            command
                .arg("--be-neighbour")
                .stdin(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Neighbour {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.0.wait().unwrap();
    }
}

/// Ends when standard input closes, so that it cannot outlive the self-check.
pub fn disturb() -> ! {
    for _ in 0..2 {
        std::thread::spawn(bursts);
    }
    std::io::read_to_string(std::io::stdin()).ok();
    std::process::exit(0)
}

fn bursts() {
    let mut memory = vec![1_u8; 64 << 20];
    loop {
        let length = Duration::from_micros(fastrand::u64(100..50_000));
        let (started, activity) = (Instant::now(), fastrand::u8(..3));
        if activity == 0 {
            std::thread::sleep(length);
        }
        let reach = if activity == 1 { 64 } else { memory.len() };
        while started.elapsed() < length {
            for _ in 0..1_000 {
                memory[fastrand::usize(..reach)] ^= 1;
            }
            black_box(&memory);
        }
    }
}
