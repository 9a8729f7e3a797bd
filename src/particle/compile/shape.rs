//! Where in an emitter's shape a particle is born, and which way it sets out. Every shape is sampled uniformly.

use std::f32::consts::TAU;

use super::writer::{Writer, dot, normalized};
use crate::ir::Term;
use crate::pack::defs::particle::{Form, Heading, Shape};

type Vector<'b> = [Term<'b>; 3];

impl<'a, 'b> Writer<'_, 'a, 'b> {
    /// A position, and a direction.
    pub fn sample(&self, shape: &'a Shape) -> (Vector<'b>, Vector<'b>) {
        let (zero, one) = (self.b.number(0.0), self.b.number(1.0));
        let mut offset = self.vector(shape.offset.as_ref(), 0.0);
        let point = match &shape.form {
            Form::Point => [zero; 3],
            Form::Sphere(radius) => {
                let radius = self.number(radius, 1.0);
                // The largest of three is distributed as the cube root of one.
                let reach = if shape.surface_only {
                    one
                } else {
                    self.random().max(self.random()).max(self.random())
                };
                self.any_direction().map(|part| part * (radius * reach))
            }
            Form::Box(half) => self.in_box(self.vector(half.as_ref(), 0.0), shape.surface_only),
            Form::EntityBox => {
                let half = self.load_all(self.slots.half_box);
                offset[1] = offset[1] + half[1];
                self.in_box(half, shape.surface_only)
            }
            Form::Disc(radius, normal) => {
                let radius = self.number(radius, 1.0);
                let [u, v] = plane_of(self.vector(normal, 0.0));
                let (reach, angle) = (
                    radius * if shape.surface_only { one } else { self.random().sqrt() },
                    self.random() * TAU,
                );
                [0, 1, 2].map(|axis| (u[axis] * angle.cos() + v[axis] * angle.sin()) * reach)
            }
        };
        let outwards = || {
            let (is_off_centre, own, any) =
                (dot(point, point).gt(0.0), normalized(point), self.any_direction());
            [0, 1, 2].map(|axis| is_off_centre.select(own[axis], any[axis]))
        };
        let direction = match &shape.direction {
            Heading::Outwards => outwards(),
            Heading::Inwards => outwards().map(|part| -part),
            Heading::Along(vector) => normalized(self.vector(vector.as_ref(), 0.0)),
        };
        ([0, 1, 2].map(|axis| offset[axis] + point[axis]), direction)
    }

    fn signed_random(&self) -> Term<'b> {
        self.random() * 2.0 - 1.0
    }

    fn any_direction(&self) -> Vector<'b> {
        let (height, angle) = (self.signed_random(), self.random() * TAU);
        let ring = (1.0 - height * height).sqrt();
        [ring * angle.cos(), height, ring * angle.sin()]
    }

    fn in_box(&self, half: Vector<'b>, surface_only: bool) -> Vector<'b> {
        let face = surface_only.then(|| (self.random() * 3.0).floor());
        [0, 1, 2].map(|axis| {
            let inside = self.signed_random();
            half[axis]
                * face.map_or(inside, |face| {
                    face.eq(axis as f32).select(inside.lt(0.0).select(-1.0, 1.0), inside)
                })
        })
    }
}

/// Two unit vectors at right angles to each other and to `normal`, for which zero stands for Y.
fn plane_of(normal: Vector<'_>) -> [Vector<'_>; 2] {
    let [x, y, z] = normalized(normal);
    let y = dot(normal, normal).gt(0.0).select(y, 1.0);
    // A reflection that takes the nearer pole of Y to the normal takes X and Z into its plane.
    let k = 1.0 / (1.0 + y.abs());
    let side = y.lt(0.0).select(1.0, -1.0);
    [[1.0 - x * x * k, side * x, -(x * z * k)], [-(x * z * k), side * z, 1.0 - z * z * k]]
}
