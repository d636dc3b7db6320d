//! How much memory this process may use.

use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const WHEN_UNKNOWN: u64 = 4 << 30;

/// The minimum of the limits of the machine, the control group and `ulimit -v`.
pub(super) static AVAILABLE: LazyLock<u64> = LazyLock::new(|| {
    let Ok(mut system) = System::new() else { return WHEN_UNKNOWN };
    system.refresh_memory();
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let groups = [own_group, system.cgroup_limits()].into_iter().flatten().map(|limits| limits.total_memory);
    let limits = groups.chain([system.total_memory()]).chain(*ADDRESS_SPACE);
    limits.filter(|&bytes| bytes > 0).min().unwrap_or(WHEN_UNKNOWN)
});

/// What `ulimit -v` allows.
pub(super) static ADDRESS_SPACE: LazyLock<Option<u64>> = LazyLock::new(|| {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(target_os = "linux"))]
    None
});
