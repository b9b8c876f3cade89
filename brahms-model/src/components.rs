//! Strongly connected components, of a model's text and of its states alike.

/// The component of each node that has one so far, numbered in the order of their visits.
pub struct Components(Vec<u32>);

impl Components {
    /// Visits each component that the roots reach, after all those that it reaches. Its nodes come in the order
    /// in which a depth-first search left them, so most edges point to earlier ones. `zeros` has one for each node,
    /// and `enter` is told the degree of each.
    ///
    /// This is Pearce's form of Tarjan's algorithm (Information Processing Letters 116, 2016).
    pub fn find<E>(
        zeros: Vec<u32>,
        roots: impl IntoIterator<Item = u32>,
        degree: impl Fn(u32) -> u32,
        target: impl Fn(u32, u32) -> Option<u32>,
        enter: impl Fn(u32) -> Result<(), E>,
        mut visit: impl FnMut(&[u32], &Self) -> Result<(), E>,
    ) -> Result<Self, E> {
        // The least number that an open node reaches. The components count down from the top, clear of those.
        let mut lowest = Self(zeros);
        let (mut entered, mut component, mut left) = (0, u32::MAX, Vec::new());
        // A node, its number, how many nodes had been left before it, and its next edge.
        let mut path: Vec<(u32, u32, u32, u32)> = Vec::new();
        for root in roots {
            let mut next = (lowest.0[root as usize] == 0).then_some(root);
            loop {
                if let Some(node) = next.take() {
                    enter(degree(node))?;
                    entered += 1;
                    lowest.0[node as usize] = entered;
                    path.push((node, entered, left.len() as u32, 0));
                }
                let Some(&mut (node, number, first, ref mut edge)) = path.last_mut() else { break };
                let degree = degree(node);
                while next.is_none() && *edge < degree {
                    match target(node, *edge).map(|target| (target, lowest.0[target as usize])) {
                        Some((target, 0)) => next = Some(target),
                        Some((_, reached)) if reached < lowest.0[node as usize] => {
                            lowest.0[node as usize] = reached
                        }
                        _ => *edge += 1,
                    }
                }
                if next.is_none() {
                    path.pop();
                    left.push(node);
                    if lowest.0[node as usize] == number {
                        left[first as usize..]
                            .iter()
                            .for_each(|&member| lowest.0[member as usize] = component);
                        visit(&left[first as usize..], &lowest)?;
                        left.truncate(first as usize);
                        (entered, component) = (number - 1, component - 1);
                    }
                }
            }
        }
        Ok(lowest)
    }

    pub fn of(&self, node: u32) -> usize {
        (u32::MAX - self.0[node as usize]) as usize
    }
}

/// As [`Components::find`], where each node has a list of edges. `go_on` is told the steps that each node takes.
pub fn each_component<'a, T: Copy + Into<u32> + 'a, E>(
    node_count: usize,
    roots: impl IntoIterator<Item = u32>,
    successors: impl Fn(u32) -> &'a [T],
    go_on: impl Fn(usize) -> Result<(), E>,
    mut visit: impl FnMut(&[u32]),
) -> Result<(), E> {
    let degree = |node| successors(node).len() as u32;
    let target = |node, edge| Some(successors(node)[edge as usize].into());
    let visit = |members: &[u32], _: &_| {
        visit(members);
        Ok(())
    };
    Components::find(vec![0; node_count], roots, degree, target, |edges| go_on(1 + edges as usize), visit)
        .map(drop)
}

/// The same for a whole graph, with no limits.
pub(crate) fn components<T: Copy + Into<u32>>(leaving: &[impl AsRef<[T]>], visit: impl FnMut(&[u32])) {
    let (nodes, go_on) = (leaving.len(), |_| Ok::<_, std::convert::Infallible>(()));
    let Ok(()) = each_component(nodes, 0..nodes as u32, |node| leaving[node as usize].as_ref(), go_on, visit);
}
