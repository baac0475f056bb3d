//! The ray kernels against their portable build, the `bvh` crate's traversal and, if `EMBREE` names
//! its library, Embree 4. Contenders take turns on the same rays, on one thread; each one's best turn counts.

mod binary;
mod embree;
mod scenes;

use embree::Embree;
use scenes::Scene;
use shadowref::internals::kernels::{Backend, Bvh, CONTINUE, Hit, PACKET, PlacedShape, Ray, STOP};
use std::time::Instant;

const TURNS: usize = 5;

/// A name, and a job that returns a sum by which contenders can be checked against each other.
type Contender<'a> = (&'static str, Box<dyn Fn() -> f64 + 'a>);

/// Prints each one's rate, and how many times quicker the first is.
fn race(title: &str, count: usize, contenders: Vec<Contender>) {
    let mut results = vec![(f64::INFINITY, 0.0); contenders.len()];
    for _ in 0..TURNS {
        for ((_, job), (best, sum)) in contenders.iter().zip(&mut results) {
            let start = Instant::now();
            *sum = job();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    println!("{title}");
    for ((name, _), (seconds, sum)) in contenders.iter().zip(&results) {
        println!(
            "  {name:<18} {:7.2} M/s   ours {:5.2}×   sum {sum:.1}",
            count as f64 / seconds / 1e6,
            seconds / results[0].0
        );
    }
}

fn build(scene: &Scene) -> Bvh {
    let objects: Vec<_> =
        scene.copies.iter().map(|&to_scene| PlacedShape { mesh: Some(&scene.mesh), to_scene }).collect();
    Bvh::new(&objects).expect("the benchmark's scenes build")
}

fn closest(bvh: &Bvh, ray: &Ray) -> Option<f32> {
    let mut nearest = None;
    bvh.traverse_ordered(ray, 0.0, f32::INFINITY, &mut |_, hit: &Hit| *nearest.insert(hit.t as f32));
    nearest
}

fn distances<'a>(name: &'static str, rays: &'a [Ray], find: impl Fn(&Ray) -> Option<f32> + 'a) -> Contender<'a> {
    (name, Box::new(move || rays.iter().filter_map(&find).map(f64::from).sum()))
}

/// Counts hits until `verdict` ends each search.
fn hits<'a>(name: &'static str, bvh: &'a Bvh, rays: &'a [Ray], group: usize, verdict: f32) -> Contender<'a> {
    let job = move || {
        let mut count = 0u64;
        let mut note = || {
            count += 1;
            verdict
        };
        for rays in rays.chunks(group) {
            match rays {
                [ray] => bvh.traverse_unordered(ray, f32::INFINITY, &mut |_, _: &Hit| note()),
                _ => bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut |_, _: &Hit| note()),
            }
        }
        count as f64
    };
    (name, Box::new(job))
}

fn trace(scene: &Scene, embree: Option<&Embree>) {
    let (scattered, sunward) = (&scenes::incoherent_rays(), &scenes::sun_rays());
    let (ours, mut portable) = (&build(scene), build(scene));
    portable.backend = Backend::available()[0];
    let binary = (scene.copies.len() == 1).then(|| binary::Binary::new(&scene.mesh));
    let theirs = embree.map(|embree| embree.build(scene));

    let mut field = vec![distances("ours", scattered, |ray| closest(ours, ray))];
    field.push(distances("ours, portable", scattered, |ray| closest(&portable, ray)));
    field.extend(binary.as_ref().map(|binary| distances("bvh crate", scattered, |ray| binary.closest(ray))));
    field.extend(theirs.as_ref().map(|theirs| distances("Embree", scattered, |ray| theirs.closest(ray))));
    race(&format!("{}: closest hit, incoherent rays", scene.name), scattered.len(), field);

    let field = vec![hits("ours", ours, scattered, 1, STOP), hits("ours, portable", &portable, scattered, 1, STOP)];
    race(&format!("{}: any hit, incoherent rays", scene.name), scattered.len(), field);

    let mut field =
        vec![hits("ours", ours, sunward, PACKET, CONTINUE), hits("ours, single rays", ours, sunward, 1, CONTINUE)];
    if let Some(theirs) = &theirs {
        field.push(("Embree, packets", Box::new(|| theirs.all_hits(sunward, true) as f64)));
        field.push(("Embree, single", Box::new(|| theirs.all_hits(sunward, false) as f64)));
    }
    race(&format!("{}: all hits toward a sun", scene.name), sunward.len(), field);
}

fn main() {
    let embree = std::env::var_os("EMBREE").map(|path| Embree::load(&path));
    println!("vector instructions: {:?}", Backend::current());
    scenes::all().iter().for_each(|scene| trace(scene, embree.as_ref()));

    let large = &Scene { name: "", mesh: scenes::leaves(500_000, 0.007), copies: vec![glam::DAffine3::IDENTITY] };
    let mut field: Vec<Contender> = vec![("ours", Box::new(|| build(large).bytes() as f64))];
    if let Some(embree) = &embree {
        field.push(("Embree", Box::new(|| [embree.build(large)].len() as f64)));
    }
    race("building a tree of a million triangles, on all threads", large.mesh.triangles.len(), field);
}
