//! The pass that ends in a particle's [`Instance`](crate::particle::Instance).

use super::curves::interpolate;
use super::writer::{Writer, dot, normalized};
use crate::ir::Term;
use crate::pack::defs::particle::{Flipbook, Look, ParticleEffect, Uv};

impl<'a, 'b> Writer<'_, 'a, 'b> {
    pub fn draw(&self, effect @ ParticleEffect { particle, look, .. }: &'a ParticleEffect) {
        self.run(particle.per_render.as_ref());
        let size @ [width, height] = self.vector(look.size.as_ref(), 0.0);
        let size = size.map(|half| (width.ge(0.0) & height.ge(0.0)).select(half, 0.0));
        let (direction, uv, color) = (self.direction(effect), self.uv(&look.uv), self.color(look));
        let (position, [rotation, _]) = (self.load_all(self.slots.position), self.load_all(self.slots.spin));
        let fields: [&[Term<'b>]; 7] =
            [&position, &[rotation], &size, &uv, &color, &direction, &[self.load(self.slots.age)]];
        fields.concat().into_iter().zip(0..).for_each(|(value, index)| self.b.output(index, value));
    }

    fn direction(&self, ParticleEffect { particle, look, .. }: &'a ParticleEffect) -> [Term<'b>; 3] {
        let kept = self.load_all(self.slots.direction);
        match &look.custom_direction {
            Some(custom) => normalized(self.vector(custom, 0.0)),
            None if self.slots.direction.is_none() || particle.parametric.direction.is_some() => kept,
            None => {
                let velocity = self.load_all(self.slots.velocity);
                let (speed, own) = (dot(velocity, velocity).sqrt(), normalized(velocity));
                let direction = [0, 1, 2]
                    .map(|axis| (speed.gt(0.0) & speed.ge(look.least_speed)).select(own[axis], kept[axis]));
                self.store_all(self.slots.direction, direction);
                direction
            }
        }
    }

    /// Left, top, right and bottom.
    fn uv(&self, uv: &'a Uv) -> [Term<'b>; 4] {
        let (mut corner, size) = (self.vector(uv.corner.as_ref(), 0.0), self.vector(uv.size.as_ref(), 1.0));
        if let Some(flipbook) = &uv.flipbook {
            let (step, frame) = (self.vector(flipbook.step.as_ref(), 0.0), self.flipbook_frame(flipbook));
            corner = [0, 1].map(|axis| corner[axis] + step[axis] * frame);
        }
        let whole = uv.texture_size.map(|size| size.filter(|&size| size != 0.0).unwrap_or(1.0));
        [
            corner[0] / whole[0],
            corner[1] / whole[1],
            (corner[0] + size[0]) / whole[0],
            (corner[1] + size[1]) / whole[1],
        ]
    }

    fn flipbook_frame(&self, flipbook: &'a Flipbook) -> Term<'b> {
        let (rate, frames) =
            (self.number(flipbook.rate.as_ref(), 0.0), self.number(flipbook.frames.as_ref(), 0.0).max(1.0));
        let rate = if flipbook.stretches { frames / self.load(self.slots.lifetime) } else { rate };
        let frame = (self.load(self.slots.age) * rate).floor();
        if flipbook.loops { frame - (frame / frames).floor() * frames } else { frame.min(frames - 1.0) }
            .max(0.0)
    }

    fn color(&self, look: &'a Look) -> [Term<'b>; 4] {
        let along = self.number(look.interpolant.as_ref(), 0.0);
        let stops = Vec::from_iter(
            self.scripts.metered(&look.gradient).map(|(at, color)| (*at, self.vector(color, 1.0))),
        );
        if stops.is_empty() { self.vector(None, 1.0) } else { interpolate(along, &stops) }
    }
}
