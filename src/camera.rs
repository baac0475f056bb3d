//! The camera: as a scene states it, and as a map between pixels and rays.

use crate::geometry::Ray;
use glam::{DAffine3, DVec3, Vec2, Vec3};

/// How much a camera sees from top to bottom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lens {
    /// In degrees.
    Perspective { fov: f64 },
    /// In metres.
    Orthographic { height: f64 },
}

/// A camera in world space. `look_at` differs from `position`, and `up` is not along the view.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    pub position: DVec3,
    pub look_at: DVec3,
    pub up: DVec3,
    pub lens: Lens,
    /// Width and height in pixels.
    pub size: [usize; 2],
    /// Stops, for display images only.
    pub exposure: f32,
}

impl Camera {
    /// The same lens from elsewhere. An `up` that lies along the view is replaced.
    pub fn aimed(&self, position: DVec3, look_at: DVec3, up: DVec3) -> Self {
        let forward = (look_at - position).normalize_or_zero();
        let serves = |up: &DVec3| up.normalize_or_zero().cross(forward).length() > 1e-6;
        Self { position, look_at, up: [up, DVec3::Y].into_iter().find(serves).unwrap_or(DVec3::NEG_Z), ..*self }
    }

    /// A transform moves and rotates a camera, but does not change its lens.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let (position, ahead) = (transform.transform_point3(self.position), self.look_at - self.position);
        let turned = transform.transform_vector3(ahead).try_normalize().map_or(ahead, |unit| unit * ahead.length());
        self.aimed(position, position + turned, transform.transform_vector3(self.up))
    }
}

/// A camera in scene space. Pixel coordinates run right and down from the top left corner.
#[derive(Debug, Clone, Copy)]
pub struct Sensor {
    pub position: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    pub perspective: bool,
    /// A pixel's side in metres; in perspective, at a depth of one metre.
    pub pixel_size: f32,
    pub width: usize,
    pub height: usize,
}

/// Where a point appears in a [`Sensor`].
#[derive(Debug, Clone, Copy)]
pub struct CameraSample {
    /// Row-major.
    pub pixel: usize,
    pub to_camera: Vec3,
    pub distance: f32,
    /// Pixels covered by a square metre that faces the camera there.
    pub pixels_per_area: f32,
}

impl Sensor {
    /// `camera` in a scene space whose origin is the world point `origin`.
    pub fn new(camera: &Camera, origin: DVec3) -> Self {
        let forward = (camera.look_at - camera.position).normalize();
        let right = forward.cross(camera.up).normalize();
        let [width, height] = camera.size;
        let (perspective, span) = match camera.lens {
            Lens::Perspective { fov } => (true, 2.0 * (fov / 2.0).to_radians().tan()),
            Lens::Orthographic { height } => (false, height),
        };
        Self {
            position: (camera.position - origin).as_vec3(),
            right: right.as_vec3(),
            up: right.cross(forward).as_vec3(),
            forward: forward.as_vec3(),
            perspective,
            pixel_size: (span / height as f64) as f32,
            width,
            height,
        }
    }

    pub fn pixel_count(&self) -> usize {
        self.width * self.height
    }

    /// The ray through the pixel coordinates `at`.
    #[inline]
    pub fn ray(&self, at: Vec2) -> Ray {
        let offset = (at - self.middle()) * self.pixel_size;
        let across = self.right * offset.x - self.up * offset.y;
        if self.perspective {
            Ray { origin: self.position, direction: (self.forward + across).normalize() }
        } else {
            Ray { origin: self.position + across, direction: self.forward }
        }
    }

    /// The width of a pixel's footprint `distance` along its ray.
    pub fn footprint(&self, distance: f32) -> f32 {
        self.pixel_size * if self.perspective { distance } else { 1.0 }
    }

    /// The direction from `point` to the camera, and the pixels covered by a square metre that faces it there.
    #[inline]
    pub fn importance(&self, point: Vec3) -> (Vec3, f32) {
        let offset = point - self.position;
        let (depth, distance) = (offset.dot(self.forward), offset.length());
        match self.perspective {
            true => (-offset / distance, distance / depth / self.footprint(depth).powi(2)),
            false => (-self.forward, self.pixel_size.powi(-2)),
        }
    }

    /// Where `point` appears, if it is in the frame.
    #[inline]
    pub fn project(&self, point: Vec3) -> Option<CameraSample> {
        let offset = point - self.position;
        let depth = offset.dot(self.forward);
        let at = Vec2::new(offset.dot(self.right), -offset.dot(self.up)) / self.footprint(depth) + self.middle();
        let inside = depth > 0.0 && at.cmpge(Vec2::ZERO).all() && at.cmplt(self.middle() * 2.0).all();
        inside.then(|| {
            let (to_camera, pixels_per_area) = self.importance(point);
            let distance = if self.perspective { offset.length() } else { depth };
            CameraSample { pixel: at.y as usize * self.width + at.x as usize, to_camera, distance, pixels_per_area }
        })
    }

    /// Whether the convex hull of `points` may reach into the frustum: no one plane of it has them all outside.
    pub fn may_see(&self, points: &[Vec3]) -> bool {
        let outside = |point: &Vec3| {
            let offset = *point - self.position;
            let (depth, at) = (offset.dot(self.forward), Vec2::new(offset.dot(self.right), offset.dot(self.up)));
            let half = self.middle() * self.footprint(depth);
            at.cmpgt(half).bitmask() | at.cmplt(-half).bitmask() << 2 | u32::from(depth < 0.0) << 4
        };
        points.iter().map(outside).fold(!0, |common, planes| common & planes) == 0
    }

    fn middle(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32) / 2.0
    }
}
