//! How much memory this process has, and how much more it could have.

use std::path::Path;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) struct Gauge(Option<(System, Pid)>);

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub resident: u64,
    /// The address space that it has taken.
    mapped: u64,
    /// The processor time of all its threads.
    pub busy: Duration,
}

impl Gauge {
    pub fn new() -> Self {
        Self(System::new().ok().zip(sysinfo::get_current_pid().ok()))
    }

    pub fn look(&mut self) -> Usage {
        let Some((system, pid)) = &mut self.0 else { return Usage::default() };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[*pid]), false, wanted);
        system.process(*pid).map_or_else(Usage::default, |process| Usage {
            resident: process.memory(),
            mapped: process.virtual_memory(),
            busy: Duration::from_millis(process.accumulated_cpu_time()),
        })
    }

    /// Most of what neither the machine nor any control group above this process has in use.
    pub fn free(&mut self) -> u64 {
        let Some((system, _)) = &mut self.0 else { return u64::MAX };
        system.refresh_memory();
        let on_the_machine = match system.total_memory() {
            0 => u64::MAX,
            // What macOS calls available includes pages that are in use, and ours among them.
            total if cfg!(target_os = "macos") => total.saturating_sub(system.used_memory()),
            _ => system.available_memory(),
        };
        let membership = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        on_the_machine.min(free_in_groups(Path::new("/sys/fs/cgroup"), &membership)) / 10 * 9
    }
}

impl Usage {
    /// The most that could be resident under `ulimit -v`. A table that doubles takes its addresses before it fills them.
    pub fn addressable(self) -> u64 {
        address_space().map_or(u64::MAX, |most| self.resident + most.saturating_sub(self.mapped) / 2)
    }
}

/// The least room that any control group has, from ours up. `membership` is as in `/proc/self/cgroup`.
fn free_in_groups(root: &Path, membership: &str) -> u64 {
    let each = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (top, files) = match controllers {
            "" => (root.to_owned(), ["memory.max", "memory.current", ""]),
            _ if controllers.split(',').any(|it| it == "memory") => {
                (root.join(controllers), ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"])
            }
            _ => return None,
        };
        // In a container the lower folders may be missing, and the top one is the container's own.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| free_in_group(&top.join(group), files)).min()
    });
    each.min().unwrap_or(u64::MAX)
}

/// Cached files count as used, but give way.
fn free_in_group(folder: &Path, [limit, usage, prefix]: [&str; 3]) -> Option<u64> {
    let read = |name| std::fs::read_to_string(folder.join(name)).ok();
    let (limit, usage): (u64, u64) = (read(limit)?.trim().parse().ok()?, read(usage)?.trim().parse().ok()?);
    let statistics = read("memory.stat").unwrap_or_default();
    let cached = statistics.lines().filter_map(|line| match line.strip_prefix(prefix)?.split_once(' ')? {
        ("active_file" | "inactive_file", bytes) => bytes.parse::<u64>().ok(),
        _ => None,
    });
    Some(limit.saturating_sub(usage.saturating_sub(cached.sum())))
}

/// What `ulimit -v` allows, where the system holds a process to it.
fn address_space() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only fills it in.
        let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0;
        #[allow(clippy::unnecessary_cast, reason = "it has 32 bits on some systems")]
        (is_known && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as u64)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// The GNU allocator takes 64 MiB of addresses for each thread. Under `ulimit -v`, they may have an eighth in all.
pub(super) fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(most) = address_space() {
        // SAFETY: it only sets a parameter, and no other thread is running.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (most >> 29).clamp(1, 1024) as libc::c_int) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free(membership: &str, files: &[(&str, &str)]) -> u64 {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        free_in_groups(root.path(), membership)
    }

    #[test]
    fn a_parent_group_limits_us_by_what_all_its_children_use() {
        let files = [
            ("job/memory.max", "1000\n"),
            ("job/memory.current", "900\n"),
            ("job/memory.stat", "anon 850\nactive_file 20\ninactive_file 30\n"),
            ("job/step/memory.max", "max\n"),
            ("job/step/memory.current", "10\n"),
            ("job/step/task/memory.max", "500\n"),
            ("job/step/task/memory.current", "10\n"),
        ];
        assert_eq!(free("0::/job/step/task\n", &files), 150);
        assert_eq!(free("0::/job/step/task\n", &files[3..]), 490);
        assert_eq!(free("0::/other\n", &files), u64::MAX);
    }

    #[test]
    fn a_container_of_the_first_version_sees_only_its_own_folder() {
        let files = [
            ("memory/memory.limit_in_bytes", "1000\n"),
            ("memory/memory.usage_in_bytes", "400\n"),
            ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100\n"),
        ];
        assert_eq!(free("5:cpu:/\n4:memory:/docker/abc\n0::/\n", &files), 700);
    }
}
