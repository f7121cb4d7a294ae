//! The threads that share the batches of a pass.

use std::sync::Mutex;
use std::thread::JoinHandle;

/// With fewer jobs than this, waking another thread costs more than it saves.
const LEAST_JOBS: usize = 4;

/// A job that does only a little for each body takes this many, so that handing it out costs little beside it.
pub(crate) const STRETCH: usize = 1024;

/// This is each thread's stack, as large as that of a program's main thread.
const STACK_BYTES: usize = 8 << 20;

/// The calling thread, and any others that share its work.
#[derive(Default)]
pub(crate) struct Workers {
    pool: Option<rayon::ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

impl Drop for Workers {
    /// It waits, so that nothing runs once the simulation has gone.
    fn drop(&mut self) {
        self.pool = None;
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Workers {
    /// Returns how many threads to run when `asked` for. More would only take memory, a VM's worth each.
    pub fn useful(asked: usize) -> usize {
        if cfg!(target_family = "wasm") {
            return 1;
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        asked.min(cores.max(8))
    }

    pub fn new(threads: usize) -> std::io::Result<Self> {
        let mut workers = Self::default();
        if threads > 1 && cfg!(not(target_family = "wasm")) {
            let start = |worker: rayon::ThreadBuilder| {
                let thread = std::thread::Builder::new().name(format!("moonsteer {}", worker.index() + 1));
                workers.threads.push(thread.stack_size(STACK_BYTES).spawn(|| worker.run())?);
                Ok(())
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads - 1).spawn_handler(start).build();
            let refused =
                |error| std::io::Error::other(format!("the system refused {threads} threads: {error}"));
            workers.pool = Some(pool.map_err(refused)?);
        }
        Ok(workers)
    }

    /// Hands out `jobs` in order, for work that needs no tools.
    pub fn share<J>(&self, jobs: impl ExactSizeIterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        self.run_in_parallel(&mut vec![(); self.threads.len() + 1], jobs, |(), job| work(job));
    }

    /// Hands out `jobs` in order. Each thread works with one of `tools`.
    pub fn run_in_parallel<T: Send, J>(
        &self,
        tools: &mut [T],
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(&mut T, J) + Sync,
    ) {
        let Some((own, others)) = tools.split_first_mut() else { return };
        let Some(pool) = self.pool.as_ref().filter(|_| jobs.len() >= LEAST_JOBS) else {
            return jobs.for_each(|job| work(own, job));
        };
        let helpers = jobs.len() / 2;
        let jobs = Mutex::new(jobs);
        let drain =
            |tool: &mut T| std::iter::from_fn(|| jobs.lock().ok()?.next()).for_each(|job| work(tool, job));
        pool.in_place_scope(|scope| {
            others.iter_mut().take(helpers).for_each(|tool| scope.spawn(|_| drain(tool)));
            drain(own);
        });
    }
}
