//! Ends the largest job before the system ends the whole studio, and the unsaved work with it.
//!
//! A job's own limit bounds only its estimate of its own tables. This measures the process, so it also sees jobs that
//! run side by side, and what other programs have left.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError, Weak};
use std::time::Duration;

use cellwright_engine::control::{Control, Progress};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const INTERVAL: Duration = Duration::from_millis(100);
/// While no job is at work that could be ended.
const IDLE_INTERVAL: Duration = Duration::from_millis(500);
/// The window itself needs a good part of this.
const LEAST_MEGABYTES: usize = 256;

/// In bytes, for the whole studio.
static CEILING: LazyLock<usize> = LazyLock::new(|| {
    let megabytes = std::env::var("CELLWRIGHT_MEMORY_LIMIT").ok().and_then(|text| text.trim().parse::<usize>().ok());
    let asked = megabytes.map(|megabytes| megabytes.max(LEAST_MEGABYTES).saturating_mul(1 << 20));
    asked.unwrap_or(usual_ceiling())
});
static TENANTS: Mutex<Vec<Weak<Tenant>>> = Mutex::new(Vec::new());

/// A job, for as long as its thread lives.
pub struct Tenant {
    pub control: Control,
    is_evicted: AtomicBool,
}

/// In bytes.
#[derive(Clone, Copy)]
struct Usage {
    resident: usize,
    /// What the machine could still give, with its swap space. Nothing where swap space grows on demand.
    spare: Option<usize>,
}

struct Guard {
    ceiling: usize,
    /// The ceiling, unless that is set beyond what the machine has to give.
    share: usize,
    /// The least that the process has held since a job was last ended, while memory stays short.
    level: Option<usize>,
}

impl Tenant {
    pub fn admit() -> Arc<Self> {
        static GUARD: Once = Once::new();
        // Without the thread, each job still has its own limit.
        GUARD.call_once(|| drop(std::thread::Builder::new().name("memory".to_owned()).spawn(keep_watch)));
        let control = Control::default().with_memory_limit(*CEILING / 3 * 2);
        let tenant = Arc::new(Self { control, is_evicted: AtomicBool::new(false) });
        TENANTS.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&tenant));
        tenant
    }

    pub fn is_evicted(&self) -> bool {
        self.is_evicted.load(Ordering::SeqCst)
    }

    pub(super) fn evict(&self) {
        self.is_evicted.store(true, Ordering::SeqCst);
        self.control.cancel();
    }

    /// Only the engine's compiler and searches report progress, so a save is never ended.
    fn size(&self) -> Option<usize> {
        let progress = self.control.progress();
        (progress != Progress::default() && self.control.proceed().is_ok()).then_some(progress.memory)
    }
}

/// Three quarters of the machine's memory, as a job's usual limit is half.
fn usual_ceiling() -> usize {
    Control::default().memory_limit() / 2 * 3
}

fn keep_watch() {
    let mut system = System::new();
    let mut guard = Guard { ceiling: *CEILING, share: usual_ceiling().min(*CEILING), level: None };
    loop {
        let largest = largest();
        let pause = if largest.is_some() { INTERVAL } else { IDLE_INTERVAL };
        match largest {
            Some(tenant) if measure(&mut system).is_some_and(|usage| guard.must_evict(usage)) => tenant.evict(),
            Some(_) => {}
            None => guard.level = None,
        }
        std::thread::sleep(pause);
    }
}

/// Of equals the youngest, which has the least work to lose.
fn largest() -> Option<Arc<Tenant>> {
    let mut tenants = TENANTS.lock().unwrap_or_else(PoisonError::into_inner);
    tenants.retain(|tenant| tenant.strong_count() > 0);
    let sized = tenants.iter().filter_map(Weak::upgrade).filter_map(|tenant| Some((tenant.size()?, tenant)));
    sized.max_by_key(|(size, _)| *size).map(|(_, tenant)| tenant)
}

fn measure(system: &mut System) -> Option<Usage> {
    let (own, memory) = (sysinfo::get_current_pid().ok()?, ProcessRefreshKind::nothing().without_tasks().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    system.refresh_memory();
    let [resident, spare] = [system.process(own)?.memory(), system.available_memory() + system.free_swap()]
        .map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
    Some(Usage { resident, spare: cfg!(target_os = "linux").then_some(spare) })
}

impl Guard {
    fn must_evict(&mut self, Usage { resident, spare }: Usage) -> bool {
        // A machine that others have filled is not helped by ending small jobs.
        let is_full = spare.is_some_and(|spare| spare < self.share / 12) && resident > self.share / 6;
        let is_short = resident > self.ceiling || is_full;
        // Freed memory goes back to the system late, so the next job is ended only if the process grows again.
        let must_evict = is_short && self.level.is_none_or(|level| resident > level + self.share / 32);
        self.level = if must_evict { Some(resident) } else { self.level.filter(|_| is_short).min(Some(resident)) };
        must_evict
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evictions<const N: usize>(readings: [(usize, usize); N]) -> [bool; N] {
        let mut guard = Guard { ceiling: 960, share: 960, level: None };
        readings.map(|(resident, spare)| guard.must_evict(Usage { resident, spare: Some(spare) }))
    }

    #[test]
    fn one_job_is_ended_at_the_ceiling_and_another_only_after_more_growth() {
        let readings = [900, 970, 975, 970, 1010, 400, 965].map(|resident| (resident, 500));
        assert_eq!(evictions(readings), [false, true, false, false, true, false, true]);
    }

    #[test]
    fn a_full_machine_ends_a_job_unless_the_studio_is_small() {
        assert_eq!(evictions([(100, 10), (400, 200), (400, 10)]), [false, false, true]);
    }

    #[test]
    fn the_process_is_measured_with_what_it_holds() {
        let held = std::hint::black_box(vec![1_u8; 64 << 20]);
        assert!(
            measure(&mut System::new()).is_some_and(|usage| usage.resident >= held.len() && usage.spare != Some(0))
        );
    }
}
