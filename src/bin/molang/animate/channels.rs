//! The text of each bone's channels. Most stand still, and formatting costs far more than posing.

use molang_jit::pack::CHANNELS_PER_BONE;

pub struct ChannelTexts {
    /// By bone and channel: the last value, and its text.
    known: Vec<[(f32, String); CHANNELS_PER_BONE]>,
    format: fn(f32) -> String,
}

impl ChannelTexts {
    pub fn new(bones: usize, format: fn(f32) -> String) -> Self {
        Self { known: vec![std::array::from_fn(|_| (0.0, format(0.0))); bones], format }
    }

    /// The texts of one bone's `channels`.
    pub fn of(&mut self, bone: usize, channels: [f32; CHANNELS_PER_BONE]) -> [&str; CHANNELS_PER_BONE] {
        for (known, value) in self.known[bone].iter_mut().zip(channels) {
            if known.0.to_bits() != value.to_bits() {
                *known = (value, (self.format)(value));
            }
        }
        self.known[bone].each_ref().map(|(_, text)| text.as_str())
    }
}
