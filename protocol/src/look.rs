//! How things are shown and heard. The [`Schema`](crate::schema::Schema) lists looks, sounds and effects by name.
//!
//! Lengths are in units and times in seconds. A colour is `#rgb` or `#rrggbb`. What is `None` was left to the client,
//! and the project's `docs/looks.md` gives the game page's defaults.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::component::{Restyle, Staged};
use crate::{AssetId, Entity, Replica};

/// A struct that travels as JSON, in which a key that is `None` is left out.
macro_rules! optional {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $key:ident: $type:ty,)* } $(always { $($rest:tt)* })?) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct $name {
            $($($rest)*)?
            $($(#[$about])* #[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<$type>,)*
        }
    };
}

optional! {
    /// How to show an entity.
    Look {
        /// The picture's file: SVG, PNG, JPEG or WebP.
        asset: AssetId,
        /// The width and height of a cell in pixels, if the picture is a sprite sheet. Cells count from 0, by rows.
        frame: [u32; 2],
        /// The point of a frame that is at the entity's place, as shares of its width and height.
        anchor: [f64; 2],
        /// Whether its pixels are drawn without smoothing.
        sharp: bool,
        /// Whether it lies on the ground.
        flat: bool,
        /// Whether it is rotated to the way that the entity faces. The picture then points east.
        turns: bool,
        /// Whether it casts a shadow.
        shadow: bool,
        /// A higher layer is drawn over a lower one.
        layer: i32,
        /// The colour that it is multiplied by.
        tint: String,
        /// From 0 to 1.
        opacity: f64,
        /// A factor on its size.
        scale: f64,
        /// In degrees, clockwise.
        rotation: f64,
        /// The animation that it is in when nothing else plays.
        state: String,
        /// By name.
        animations: BTreeMap<String, Animation>,
    }
    always {
        /// What players should know it as; if empty, the prefab's name.
        pub label: String,
        /// The picture's text, if it is an SVG image and the schema has room for it. Otherwise empty.
        pub picture: String,
        /// How tall the picture, or one frame of it, is.
        pub height: Option<f64>,
    }
}

optional! {
    /// A run of a sprite sheet's cells.
    Animation {
        /// The cells for any direction that has none of its own. They face east.
        frames: Vec<u32>,
        /// The cells when facing north.
        up: Vec<u32>,
        /// The cells when facing south.
        down: Vec<u32>,
        /// The cells when facing west. Without them, those for east are mirrored.
        left: Vec<u32>,
        /// The cells when facing east. Without them, those for west are mirrored.
        right: Vec<u32>,
        /// Frames a second.
        fps: f64,
        /// Whether it stays on its last frame.
        once: bool,
    }
}

optional! {
    /// A sound effect or a piece of music.
    Sound {
        /// Its file: Ogg, MP3 or WAV.
        asset: AssetId,
        /// What a client synthesises, if it has no file.
        voices: Vec<Voice>,
        /// A factor on its loudness.
        volume: f64,
        /// The distance at which it can no longer be heard.
        range: f64,
        /// The share by which its pitch varies at random.
        vary: f64,
    }
}

optional! {
    /// One line of a synthesised sound.
    Voice {
        /// `sine`, `triangle`, `square`, `saw` or `noise`.
        wave: String,
        /// A word for each beat: a note such as `F#3`, a slide such as `C5>C3`, `-` to hold and `.` to rest.
        notes: String,
        /// The length of a beat.
        beat: f64,
        /// A factor on its loudness.
        volume: f64,
        /// Whether each note dies away.
        fade: bool,
    }
}

optional! {
    /// What an [`Event::Effect`](crate::Event::Effect) shows.
    Effect {
        /// The name of a sound.
        sound: String,
        /// How far it shakes the camera of someone who stands at it.
        shake: f64,
        /// What flies out of it.
        particles: Particles,
    }
}

optional! {
    /// A burst of small things.
    Particles {
        /// How many.
        count: u32,
        /// Each has one of these.
        colours: Vec<String>,
        /// The name of a look that each has instead.
        look: String,
        /// How wide each is.
        size: f64,
        /// How fast they spread over the ground, at most.
        speed: f64,
        /// How fast they rise at first, at most.
        rise: f64,
        /// How much of that they lose in a second.
        gravity: f64,
        /// How far above the ground they start.
        height: f64,
        /// How long they last.
        seconds: f64,
    }
}

optional! {
    /// The music, the camera and the controls of the player's zone, with what a mod has set for this player.
    Staging {
        /// The name of the sound that loops, or empty for none.
        music: String,
        /// How much is shown.
        camera: Camera,
        /// Which of a client's own controls are on.
        controls: Controls,
    }
}

optional! {
    /// How much is shown.
    Camera {
        /// The side of a square that has the window's area.
        span: f64,
        /// Whether the player is kept from zooming.
        fixed: bool,
    }
}

optional! {
    /// Which of a client's own controls are on. All are, unless they are `false`.
    Controls {
        /// The keys that use, attack, whistle and list actions.
        keys: bool,
        /// The keys and sticks that walk.
        walk_keys: bool,
        /// Walking to a click or a tap.
        click_to_walk: bool,
    }
}

/// What a mod has changed of one entity's look.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Changed {
    like: Option<String>,
    label: Option<String>,
    layer: Option<i32>,
    tint: Option<String>,
    opacity: Option<f64>,
    scale: Option<f64>,
    rotation: Option<f64>,
    state: Option<String>,
}

impl Replica {
    /// The entity's look: its prefab's or the one that a mod has given it instead, with the mod's changes.
    pub fn look(&self, entity: &Entity) -> Look {
        let changed = entity.components.get().and_then(|Restyle(json)| serde_json::from_str(json).ok());
        let Changed { like, label, layer, tint, opacity, scale, rotation, state } = changed.unwrap_or_default();
        let looks = &self.schema().looks;
        let base = like.and_then(|name| looks.get(&name)).or_else(|| looks.get(self.prefab_name(entity.prefab)));
        let base = base.cloned().unwrap_or_default();
        Look {
            label: label.unwrap_or(base.label),
            layer: layer.or(base.layer),
            tint: tint.or(base.tint),
            opacity: opacity.or(base.opacity),
            scale: scale.or(base.scale),
            rotation: rotation.or(base.rotation),
            state: state.or(base.state),
            ..base
        }
    }

    /// The music, the camera and the controls that the player should have now.
    pub fn staging(&self) -> Staging {
        self.private().get().and_then(|Staged(json)| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}
