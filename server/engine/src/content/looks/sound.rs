//! A sound: a file, or notes for a client to synthesise.

use coldflame_protocol::AssetId;
use serde::{Deserialize, Serialize};

use crate::content::{Decimal, Mistake, Mod, Name};
use crate::limits::{SYNTHESISED_SECONDS_MAX, VOICES_MAX};
use crate::text::quoted;

const ENDINGS: &[&str] = &["ogg", "mp3", "wav"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sound {
    #[serde(skip_serializing)]
    file: Option<Name>,
    #[serde(skip_deserializing)]
    asset: Option<AssetId>,
    voices: Option<Vec<Voice>>,
    volume: Option<Decimal<4>>,
    range: Option<Decimal<128, 1>>,
    vary: Option<Decimal<1>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Voice {
    wave: Option<Wave>,
    notes: Name,
    #[serde(default = "usual_beat")]
    beat: Decimal<60>,
    volume: Option<Decimal<4>>,
    fade: Option<bool>,
}

fn usual_beat() -> Decimal<60> {
    Decimal(200)
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Wave {
    Sine,
    Triangle,
    Square,
    Saw,
    Noise,
}

impl Sound {
    pub(super) fn find_file(&mut self, name: &Name, owner: Option<&Mod>) -> Result<(), Mistake> {
        let mistake = |why: String| Err((name.clone(), format!("the sound {} {why}", quoted(name.get_ref()))));
        match (&self.file, &self.voices) {
            (Some(file), None) => self.asset = Some(super::asset(owner, file, ENDINGS)?),
            (None, Some(voices)) if (1..=VOICES_MAX).contains(&voices.len()) => {
                voices.iter().try_for_each(|voice| voice.check().map_err(|why| (voice.notes.clone(), why)))?;
            }
            _ => return mistake(format!("needs either a `file` or 1 to {VOICES_MAX} `voices`")),
        }
        Ok(())
    }
}

impl Voice {
    fn check(&self) -> Result<(), String> {
        let mut beats = 0;
        for word in self.notes.get_ref().split_whitespace() {
            if !matches!(word, "." | "-") && !word.splitn(2, '>').all(is_note) {
                return Err(format!("{} is not a note such as C4, F#3 or Bb2, a slide C5>C3, - or .", quoted(word)));
            }
            beats += 1;
        }
        if !(1..=SYNTHESISED_SECONDS_MAX * 1000).contains(&(beats * self.beat.0)) {
            return Err(format!("a voice lasts over 0 and up to {SYNTHESISED_SECONDS_MAX} seconds"));
        }
        Ok(())
    }
}

fn is_note(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'G', b'0'..=b'8'] | [b'A'..=b'G', b'#' | b'b', b'0'..=b'8'])
}
