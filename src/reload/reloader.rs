//! The thread that loads changed packs, and the simulation's end of it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::detector::Detector;
use crate::luau::{Loaded, Loader, Scripts};
use crate::pack::{Diagnostics, Files, Setting, SourceFile};

/// A save is several events. It is over once they have stopped for this long.
const QUIET: Duration = Duration::from_millis(10);
/// How long a broken or missing file may be a save that is still going on.
const GRACE: Duration = Duration::from_millis(60);
/// Files are also compared this often, for drives that send no events.
const POLL: Duration = Duration::from_millis(500);
/// This many loads in a row may be thrown away because the files changed meanwhile.
const MOST_RETRIES: usize = 8;

/// What the simulation is running now.
pub(crate) struct Basis {
    pub loader: Loader,
    pub files: Arc<Files>,
    pub scripts: Arc<Scripts>,
}

enum Request {
    Look,
    Follow(Box<Basis>),
    Retune(Vec<Setting>),
    /// Freeing a VM takes too long to do between two steps.
    Discard(Box<Loaded>),
    Stop,
}

pub(crate) enum News {
    Packs(Result<Box<Loaded>, Diagnostics>),
    CompanionChanged,
}

pub(crate) struct Reloader {
    requests: Sender<Request>,
    /// Each comes with the edition that it was loaded for.
    news: Mutex<Receiver<(u64, News)>>,
    /// Counts the calls of `follow`.
    edition: u64,
    thread: Option<JoinHandle<Result<(), Stopped>>>,
}

impl Reloader {
    /// `files` and `scripts` are those now in use. It watches the packs and the `companions`.
    pub fn start(
        loader: Loader,
        files: Arc<Files>,
        scripts: Arc<Scripts>,
        companions: Vec<Arc<SourceFile>>,
    ) -> std::io::Result<Self> {
        if cfg!(target_family = "wasm") {
            return Err(std::io::Error::other("files cannot be watched in WebAssembly; call `set_pack`"));
        }
        let (requests, inbox) = channel();
        let (outbox, news) = channel();
        let wake = requests.clone();
        let detector = Detector::new(&loader, companions, move || drop(wake.send(Request::Look)));
        let worker = Worker { loader, files, scripts, detector, inbox, outbox, edition: 0 };
        let thread =
            std::thread::Builder::new().name("moonsteer reload".into()).spawn(move || worker.run())?;
        Ok(Self { requests, news: news.into(), edition: 0, thread: Some(thread) })
    }

    /// A load that began before the last `follow` would undo it, and is passed over.
    pub fn poll(&mut self) -> Option<News> {
        loop {
            match self.news.get_mut().try_recv().ok()? {
                (edition, News::Packs(stale)) if edition != self.edition => {
                    stale.into_iter().for_each(|loaded| self.discard(*loaded))
                }
                (_, news) => return Some(news),
            }
        }
    }

    /// Later loads start from `basis`.
    pub fn follow(&mut self, basis: Basis) {
        self.edition += 1;
        self.requests.send(Request::Follow(Box::new(basis))).ok();
    }

    /// Later loads have these.
    pub fn retune(&self, settings: Vec<Setting>) {
        self.requests.send(Request::Retune(settings)).ok();
    }

    pub fn discard(&self, loaded: Loaded) {
        self.requests.send(Request::Discard(Box::new(loaded))).ok();
    }
}

impl Drop for Reloader {
    /// It waits, so that nothing runs once the simulation has gone: a game may unload the library next.
    fn drop(&mut self) {
        self.requests.send(Request::Stop).ok();
        self.thread.take().map(JoinHandle::join);
    }
}

/// The simulation has gone.
struct Stopped;

struct Worker {
    loader: Loader,
    /// These were last read, whether or not they loaded.
    files: Arc<Files>,
    /// These come from the last load that worked.
    scripts: Arc<Scripts>,
    detector: Detector,
    inbox: Receiver<Request>,
    outbox: Sender<(u64, News)>,
    edition: u64,
}

impl Worker {
    fn run(mut self) -> Result<(), Stopped> {
        // A file may have changed between the first load and the start of the watch.
        let mut patience = Duration::ZERO;
        loop {
            if self.wait(patience)? {
                self.wait_for_quiet()?;
            }
            let began = Instant::now();
            let changed = self.detector.changed_packs(&self.loader, &self.files);
            let companion_has_changed = self.detector.companions_have_changed(&self.loader);
            patience = POLL.max(began.elapsed() * 100);
            if let Some(changed) = changed {
                let result = self.load_settled(Arc::new(changed));
                self.send(News::Packs(result.map(Box::new)))?;
            }
            if companion_has_changed {
                self.send(News::CompanionChanged)?;
            }
        }
    }

    fn send(&self, news: News) -> Result<(), Stopped> {
        self.outbox.send((self.edition, news)).map_err(|_| Stopped)
    }

    /// Returns whether anything happened within `time`.
    fn wait(&mut self, time: Duration) -> Result<bool, Stopped> {
        let mut next = match self.inbox.recv_timeout(time) {
            Ok(request) => Some(request),
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => return Err(Stopped),
        };
        while let Some(request) = next {
            match request {
                Request::Look => {}
                Request::Follow(basis) => {
                    Basis { loader: self.loader, files: self.files, scripts: self.scripts } = *basis;
                    self.edition += 1;
                }
                Request::Retune(settings) => self.loader.settings = settings,
                Request::Discard(loaded) => drop(loaded),
                Request::Stop => return Err(Stopped),
            }
            next = self.inbox.try_recv().ok();
        }
        Ok(true)
    }

    fn wait_for_quiet(&mut self) -> Result<(), Stopped> {
        let began = Instant::now();
        while self.wait(QUIET)? && began.elapsed() < 5 * QUIET {}
        Ok(())
    }

    /// Loads again for as long as the files change under it, so that half a checkout is not used.
    fn load_settled(&mut self, mut files: Arc<Files>) -> Result<Loaded, Diagnostics> {
        let mut result = self.load_and_linger(&files);
        for _ in 0..MOST_RETRIES {
            let Some(newer) = self.detector.changed_packs(&self.loader, &files) else { break };
            files = Arc::new(newer);
            result = self.load_and_linger(&files);
        }
        self.files = files;
        if let Ok(loaded) = &result {
            self.scripts = loaded.scripts.clone();
        }
        result
    }

    /// An error, or a file that has gone, may only mean that a save is not over.
    fn load_and_linger(&self, files: &Arc<Files>) -> Result<Loaded, Diagnostics> {
        let result = self.loader.load(files, Some(&self.scripts));
        if result.is_err() || !self.files.on_disk.is_subset(&files.on_disk) {
            std::thread::sleep(GRACE);
        }
        result
    }
}
