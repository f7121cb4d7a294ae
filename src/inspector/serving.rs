//! The page's requests over HTTP, for the command line and for a game.

use std::time::{Duration, Instant};

use super::server::Server;
use super::state::Inspector;
use crate::scene::Stage;
use crate::simulation::{Builder, Observer, Simulation};

/// Where the server's requests are answered, in a bounded share of the time.
pub(crate) struct Counter {
    server: Server,
    rests_until: Instant,
}

impl Counter {
    pub fn open(port: u16) -> std::io::Result<Self> {
        Ok(Self { server: Server::start(port)?, rests_until: Instant::now() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.server.port)
    }

    /// Call it after every step, and often while paused.
    pub fn serve(&mut self, inspector: &mut Inspector, simulation: &mut Simulation, stage: Option<&Stage>) {
        inspector.keep_up(simulation, stage);
        while let Some(call) = (self.rests_until <= Instant::now()).then(|| self.server.next_call()).flatten()
        {
            let began = Instant::now();
            let frame = inspector.answer(&call.request, simulation, stage);
            call.answer(frame);
            // A scene has the machine to itself, but a game must keep its frame rate.
            let rest = began.elapsed() * if stage.is_some() || inspector.opened.is_some() { 1 } else { 9 };
            self.rests_until = Instant::now() + rest.min(Duration::from_millis(250));
        }
    }
}

struct InGame {
    counter: Counter,
    inspector: Inspector,
}

impl Observer for InGame {
    fn observe(&mut self, simulation: &mut Simulation) {
        self.counter.serve(&mut self.inspector, simulation, None);
    }

    fn address(&self) -> String {
        self.counter.address()
    }
}

impl Builder {
    /// Serves the inspector on `http://127.0.0.1:PORT/`. Port 0 is any free one.
    ///
    /// It answers inside [`Simulation::advance`] and [`Simulation::step`], and its pause and
    /// speed act on `advance`. It is for development: it can move agents and rewind the world.
    pub fn inspector(self, port: u16) -> Self {
        self.observer(Box::new(move |simulation| {
            let (counter, mut inspector) = (Counter::open(port)?, Inspector::default());
            inspector.attach(simulation, None);
            Ok(Box::new(InGame { counter, inspector }))
        }))
    }
}

impl Simulation {
    /// Returns where the [inspector](Builder::inspector) is, if there is one.
    pub fn inspector_address(&self) -> Option<String> {
        self.observer_address()
    }
}
