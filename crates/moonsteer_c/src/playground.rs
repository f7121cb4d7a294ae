//! For the playground's worker alone. It is no part of the stable interface.

use crate::boundary::arguments::{List, Text, required};
use crate::status::{Status, answer, attempt};

/// Plays the pack in the current folder. It lasts as long as its worker.
pub struct Playground(moonsteer::Playground);

/// The pack must still be empty.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_playground_open(out: Option<&mut *mut Playground>) -> Status {
    answer(out, |_| Ok(Box::into_raw(Box::new(Playground(moonsteer::Playground::open()?)))))
}

/// Goes to the scene of that name.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_playground_play(playground: Option<&mut Playground>, scene: Text) -> Status {
    attempt(|| {
        required(playground, "playground")?.0.play(scene.read("scene")?);
        Ok(())
    })
}

/// Takes up edits to the files.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_playground_reload(playground: Option<&mut Playground>) -> Status {
    attempt(|| {
        required(playground, "playground")?.0.reload();
        Ok(())
    })
}

/// Answers one of the page's requests with a frame.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_playground_answer(
    playground: Option<&mut Playground>,
    request: Text,
    out: Option<&mut List<u8>>,
) -> Status {
    answer(out, |loan| Ok(loan.list(required(playground, "playground")?.0.answer(request.read("request")?)?)))
}
