//! Just enough of Embree 4's C interface, loaded at run time. The layouts and numbers are those of its headers.

#![expect(unsafe_code, reason = "a foreign interface")]

use crate::scenes::Scene;
use libloading::Library;
use shadowref::internals::kernels::Ray;
use std::ffi::{OsStr, c_void};
use std::ptr::null;

type Handle = *const c_void;
type Query = unsafe extern "C" fn(Handle, *mut c_void, *const Arguments);

const FILTER_IN_ARGUMENTS: u32 = 1 << 3;
const INVOKE_FILTER: u32 = 1 << 1;
const COHERENT: u32 = 1 << 16;
const NO_HIT: u32 = u32::MAX;

/// `RTCRay` for N = 1 and `RTCRay8` for N = 8, followed by room for a hit.
#[repr(C, align(32))]
struct Rays<const N: usize> {
    origin: [[f32; N]; 3],
    near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    far: [f32; N],
    mask: [u32; N],
    id_and_flags: [[u32; N]; 2],
    hit: [u32; 12],
}

#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    context: *mut Context,
    filter: unsafe extern "C" fn(&FilterArguments),
    callback: Handle,
}

/// `RTCRayQueryContext`, and our count after it.
#[repr(C)]
struct Context {
    instances: [u32; 2],
    hits: u64,
}

#[repr(C)]
struct FilterArguments {
    valid: *mut i32,
    geometry: Handle,
    context: *mut Context,
    ray_and_hit: [Handle; 2],
    count: u32,
}

#[repr(C, align(32))]
struct Valid([i32; 8]);

/// Counts each hit and rejects it, so that the ray goes on.
unsafe extern "C" fn count_hits(arguments: &FilterArguments) {
    // SAFETY: Embree passes `count` flags, and the context that the query was given.
    let (valid, context) =
        unsafe { (std::slice::from_raw_parts_mut(arguments.valid, arguments.count as usize), &mut *arguments.context) };
    context.hits += valid.iter().filter(|&&flag| flag != 0).count() as u64;
    valid.fill(0);
}

impl<const N: usize> Rays<N> {
    fn new(rays: &[Ray]) -> Self {
        let lanes = |read: &dyn Fn(&Ray) -> f32| std::array::from_fn(|lane| read(&rays[lane]));
        Self {
            origin: [0, 1, 2].map(|axis| lanes(&|ray| ray.origin[axis])),
            direction: [0, 1, 2].map(|axis| lanes(&|ray| ray.direction[axis])),
            near: [0.0; N],
            time: [0.0; N],
            far: [f32::INFINITY; N],
            mask: [u32::MAX; N],
            id_and_flags: [[0; N]; 2],
            hit: [NO_HIT; 12],
        }
    }
}

pub struct Embree {
    /// Never unloaded, because its threads outlive us.
    library: &'static Library,
    device: Handle,
}

pub struct EmbreeScene<'a> {
    embree: &'a Embree,
    scene: Handle,
    intersect: Query,
    occluded: Query,
    occluded8: unsafe extern "C" fn(*const Valid, Handle, *mut c_void, *const Arguments),
}

/// Calls a function of the library. Safe if the argument and result types are those of its header.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>(stringify!($name)).unwrap()($($argument),*)
    };
}

impl Embree {
    pub fn load(path: &OsStr) -> Self {
        // SAFETY: the user names Embree's library.
        unsafe {
            let library = &*Box::leak(Box::new(Library::new(path).expect("EMBREE names libembree4")));
            Self { device: call!(library, rtcNewDevice(null() => Handle) -> Handle), library }
        }
    }

    /// The scene with Embree's default settings, which are its quickest but not watertight.
    pub fn build(&self, scene: &Scene) -> EmbreeScene<'_> {
        let (library, mesh) = (self.library, &scene.mesh);
        // SAFETY: the signatures are the headers', and each buffer is filled with as many items as it was made for.
        unsafe {
            let geometry = call!(library, rtcNewGeometry(self.device => Handle, 0 => u32) -> Handle);
            let buffer = |kind: u32, format: u32, count: usize| call!(library, rtcSetNewGeometryBuffer(geometry => Handle, kind => u32, 0 => u32, format => u32, 12 => usize, count => usize) -> *mut [u32; 3]);
            buffer(0, 0x5003, mesh.triangles.len()).copy_from(mesh.triangles.as_ptr(), mesh.triangles.len());
            buffer(1, 0x9003, mesh.positions.len()).copy_from(mesh.positions.as_ptr().cast(), mesh.positions.len());
            let mut whole = self.scene_of([geometry]);
            if scene.copies.len() > 1 {
                let tree = whole;
                whole = self.scene_of(scene.copies.iter().map(|copy| {
                    let (instance, matrix) = (call!(library, rtcNewGeometry(self.device => Handle, 121 => u32) -> Handle), copy.to_cols_array().map(|x| x as f32));
                    call!(library, rtcSetGeometryInstancedScene(instance => Handle, tree => Handle));
                    call!(library, rtcSetGeometryTransform(instance => Handle, 0 => u32, 0x9234 => u32, matrix.as_ptr() => *const f32));
                    instance
                }));
            }
            let (intersect, occluded) = (*library.get("rtcIntersect1").unwrap(), *library.get("rtcOccluded1").unwrap());
            EmbreeScene {
                embree: self,
                scene: whole,
                intersect,
                occluded,
                occluded8: *library.get("rtcOccluded8").unwrap(),
            }
        }
    }

    /// Safe if the handles are geometries of this device.
    unsafe fn scene_of(&self, geometries: impl IntoIterator<Item = Handle>) -> Handle {
        // SAFETY: the signatures are the headers'.
        unsafe {
            let scene = call!(self.library, rtcNewScene(self.device => Handle) -> Handle);
            call!(self.library, rtcSetSceneFlags(scene => Handle, FILTER_IN_ARGUMENTS => u32));
            for geometry in geometries {
                call!(self.library, rtcCommitGeometry(geometry => Handle));
                call!(self.library, rtcAttachGeometry(scene => Handle, geometry => Handle) -> u32);
                call!(self.library, rtcReleaseGeometry(geometry => Handle));
            }
            call!(self.library, rtcCommitScene(scene => Handle));
            scene
        }
    }
}

impl EmbreeScene<'_> {
    pub fn closest(&self, ray: &Ray) -> Option<f32> {
        let mut query = Rays::<1>::new(&[*ray]);
        // SAFETY: `query` is laid out as an `RTCRayHit`.
        unsafe { (self.intersect)(self.scene, (&raw mut query).cast(), null()) };
        query.far[0].is_finite().then_some(query.far[0])
    }

    /// Counts every hit, of single rays or of packets of eight.
    pub fn all_hits(&self, rays: &[Ray], in_packets: bool) -> u64 {
        let mut context = Context { instances: [NO_HIT; 2], hits: 0 };
        let flags = INVOKE_FILTER | if in_packets { COHERENT } else { 0 };
        let arguments =
            Arguments { flags, features: u32::MAX, context: &raw mut context, filter: count_hits, callback: null() };
        for rays in rays.chunks_exact(if in_packets { 8 } else { 1 }) {
            // SAFETY: the rays are laid out as `RTCRay8` or `RTCRay`, and the context outlives the call.
            unsafe {
                if in_packets {
                    (self.occluded8)(
                        &Valid([-1; 8]),
                        self.scene,
                        std::ptr::from_mut(&mut Rays::<8>::new(rays)).cast(),
                        &arguments,
                    );
                } else {
                    (self.occluded)(self.scene, std::ptr::from_mut(&mut Rays::<1>::new(rays)).cast(), &arguments);
                }
            }
        }
        context.hits
    }
}

impl Drop for EmbreeScene<'_> {
    fn drop(&mut self) {
        // SAFETY: the scene is ours, and is not used again.
        unsafe { call!(self.embree.library, rtcReleaseScene(self.scene => Handle)) }
    }
}
