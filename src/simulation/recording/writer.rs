//! Compresses frames and writes them, on a thread of its own, so that a slow disk never holds a step up for long.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::format::Label;
use super::frames::{MOST_BYTES, MOST_PAYLOAD, heading, seal};

/// Opening a file can wait on the disk too, so the thread does it.
pub(in crate::simulation) type Opener = Box<dyn FnOnce() -> io::Result<Box<dyn Write + Send>> + Send>;
type Job = (Label, Box<dyn FnOnce() -> Vec<u8> + Send>);
/// It has the frame's label, and its bytes on disk.
type Receipt = io::Result<(Label, usize)>;

/// With this many frames still to write, the disk has stopped, and they would only fill the memory.
const MOST_WAITING: usize = 4096;

struct Sink {
    opener: Option<Opener>,
    out: Box<dyn Write + Send>,
    written: usize,
    has_failed: bool,
}

impl Sink {
    fn write(&mut self, (label, make): Job) -> Receipt {
        // A frame after a missing one would make the file damaged, and not only cut short.
        if std::mem::replace(&mut self.has_failed, true) {
            return Err(io::Error::other("an earlier write failed"));
        }
        if let Some(open) = self.opener.take() {
            self.out = open()?;
            self.out.write_all(&heading())?;
            self.written = heading().len();
        }
        let payload = make();
        if payload.len() > MOST_PAYLOAD {
            return Err(io::Error::other(format!(
                "a part of it would be over the limit of {MOST_PAYLOAD} bytes"
            )));
        }
        let frame = seal(label, &payload);
        self.written += frame.len();
        if self.written > MOST_BYTES {
            return Err(io::Error::other(format!("it has reached the limit of {MOST_BYTES} bytes")));
        }
        self.out.write_all(&frame)?;
        self.out.flush()?;
        self.has_failed = false;
        Ok((label, frame.len()))
    }
}

enum Worker {
    Thread(Sender<Job>),
    /// WebAssembly has no threads.
    Caller(Sink, Sender<Receipt>),
}

pub(super) struct Writer {
    /// The lock only lets other threads share the simulation.
    ends: Mutex<(Worker, Receiver<Receipt>)>,
    waiting: usize,
    /// It has been waited for in vain, and will not be again until it has written something.
    is_stuck: bool,
    pub bytes: usize,
    pub last_checkpoint_bytes: usize,
    pub failure: Option<io::Error>,
}

impl Writer {
    pub fn start(opener: Opener) -> io::Result<Self> {
        let mut sink =
            Sink { opener: Some(opener), out: Box::new(io::sink()), written: 0, has_failed: false };
        let (report, receipts) = channel();
        let worker = if cfg!(target_family = "wasm") {
            Worker::Caller(sink, report)
        } else {
            let (sender, jobs) = channel();
            let work = move || jobs.into_iter().for_each(|job| _ = report.send(sink.write(job)));
            std::thread::Builder::new().name("moonsteer recording".into()).spawn(work)?;
            Worker::Thread(sender)
        };
        let ends = Mutex::new((worker, receipts));
        Ok(Self { ends, waiting: 0, is_stuck: false, bytes: 0, last_checkpoint_bytes: 0, failure: None })
    }

    pub fn write(&mut self, label: Label, make: impl FnOnce() -> Vec<u8> + Send + 'static) {
        if self.waiting >= MOST_WAITING {
            return self.give_up();
        }
        self.waiting += 1;
        match &mut self.ends.get_mut().0 {
            Worker::Thread(jobs) => _ = jobs.send((label, Box::new(make))),
            Worker::Caller(sink, report) => _ = report.send(sink.write((label, Box::new(make)))),
        }
    }

    pub fn give_up(&mut self) {
        self.failure.get_or_insert(io::Error::new(io::ErrorKind::TimedOut, "the disk does not keep up"));
    }

    /// Returns whether all has been written. Unless it is stuck, it waits for that for as long as `patience`.
    pub fn catch_up(&mut self, patience: Duration) -> bool {
        let began = Instant::now();
        while self.waiting > 0 && self.failure.is_none() {
            let left = if self.is_stuck { Duration::ZERO } else { patience.saturating_sub(began.elapsed()) };
            match self.ends.get_mut().1.recv_timeout(left) {
                Ok(Ok((label, bytes))) => {
                    (self.waiting, self.bytes, self.is_stuck) = (self.waiting - 1, self.bytes + bytes, false);
                    if let Label::Checkpoint { .. } = label {
                        self.last_checkpoint_bytes = bytes;
                    }
                }
                Ok(Err(error)) => self.failure = Some(error),
                Err(RecvTimeoutError::Disconnected) => {
                    self.failure = Some(io::Error::other("its writer panicked"))
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.is_stuck |= !patience.is_zero();
                    break;
                }
            }
        }
        self.waiting == 0
    }

    /// Waits for all to be written, whether or not it was stuck before.
    pub fn finish(&mut self, patience: Duration) {
        self.is_stuck = false;
        if !self.catch_up(patience) {
            self.give_up();
        }
    }
}
