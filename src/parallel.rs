//! Parallel loops on rayon's thread pool.
//!
//! Each use of a rayon iterator instantiates its whole scheduler, about 3,000 lines of LLVM IR. These loops share one
//! instance through `dyn`, at the cost of an indirect call per job. Results are in order on any number of threads.

use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;

/// A per-element loop is cut into this many jobs for each thread, to balance the load.
const JOBS_PER_THREAD: usize = 16;

fn run(jobs: usize, job: &(dyn Fn(usize) + Sync)) {
    (0..jobs).into_par_iter().with_max_len(1).for_each(job);
}

/// Runs one job for each of `items`, which may be mutable chunks of slices.
pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, job: impl Fn(T) + Sync) {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new(Some(item))).collect();
    run(slots.len(), &|index| job(take(&slots[index])));
}

/// Runs one job for each of `items`, and collects their results.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, job: impl Fn(T) -> R + Sync) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| (Mutex::new(Some(item)), Mutex::new(None))).collect();
    run(slots.len(), &|index| put(&slots[index].1, job(take(&slots[index].0))));
    slots.iter().map(|(_, result)| take(result)).collect()
}

/// `value(index)` for each index below `count`, where one is too little work for a job of its own.
#[expect(unsafe_code)]
pub fn tabulate<T: Send>(count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut values = Vec::with_capacity(count);
    update(&mut values.spare_capacity_mut()[..count], |index, slot| _ = slot.write(value(index)));
    // SAFETY: `update` returned, so it wrote each of the first `count` slots.
    unsafe { values.set_len(count) };
    values
}

/// Calls `change(index, item)` for each of `items`, where one is too little work for a job of its own.
pub fn update<T: Send>(items: &mut [T], change: impl Fn(usize, &mut T) + Sync) {
    let grain = grain(items.len());
    let (jobs, chunks) = (items.len().div_ceil(grain), Mutex::new(items.chunks_mut(grain).enumerate()));
    run(jobs, &|_| {
        let (chunk, items) = chunks.lock().ok().and_then(|mut chunks| chunks.next()).expect("each job has a chunk");
        for (offset, item) in items.iter_mut().enumerate() {
            change(chunk * grain + offset, item);
        }
    });
}

/// `0..count` in ranges of `length`. A reduction of floats over fixed ranges has the same bits on any number of threads.
pub fn ranges(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(length).map(move |start| start..count.min(start + length))
}

/// Runs two jobs, side by side if a thread is free. Otherwise `first` runs first, so `second` may wait for its output.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (jobs, results) = ((Mutex::new(Some(first)), Mutex::new(Some(second))), (Mutex::new(None), Mutex::new(None)));
    run(2, &|index| if index == 0 { put(&results.0, take(&jobs.0)()) } else { put(&results.1, take(&jobs.1)()) });
    (take(&results.0), take(&results.1))
}

fn grain(count: usize) -> usize {
    count.div_ceil(JOBS_PER_THREAD * rayon::current_num_threads()).max(1)
}

fn take<T>(slot: &Mutex<Option<T>>) -> T {
    slot.lock().ok().and_then(|mut slot| slot.take()).expect("a slot is filled once and taken once")
}

fn put<T>(slot: &Mutex<Option<T>>, value: T) {
    if let Ok(mut slot) = slot.lock() {
        *slot = Some(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_in_order() {
        for count in [0, 1, 7, 1000] {
            let squares: Vec<_> = (0..count).map(|index| index * index).collect();
            assert_eq!(tabulate(count, |index| index * index), squares);
            assert_eq!(map(0..count, |index| index * index), squares);
            assert_eq!(ranges(count, 6).flatten().collect::<Vec<_>>(), (0..count).collect::<Vec<_>>());
        }
        assert_eq!(join(|| 1, || "two"), (1, "two"));
    }
}
