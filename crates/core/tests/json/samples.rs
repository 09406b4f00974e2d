//! Invented replies in the shapes that real services use.

use serde_json::{Value, json};

pub fn prose(sentences: usize) -> String {
    (0..sentences).map(|at| format!("The export stops after page {at} and nothing tells us why. ")).collect()
}

fn user(login: &str) -> Value {
    json!({
        "login": login,
        "id": login.len() * 1009,
        "node_id": "MDQ6VXNlcjE=",
        "avatar_url": format!("https://avatars.githubusercontent.com/{login}"),
        "url": format!("https://api.github.com/users/{login}"),
        "html_url": format!("https://github.com/{login}"),
        "following_url": format!("https://api.github.com/users/{login}/following{{/other_user}}"),
        "type": "User",
    })
}

pub fn issue(number: usize) -> Value {
    json!({
        "url": format!("https://api.github.com/repos/acme/shop/issues/{number}"),
        "html_url": format!("https://github.com/acme/shop/issues/{number}"),
        "number": number,
        "title": format!("Export fails, case {number}"),
        "body": prose(if number == 2 { 28 } else { 1 }),
        "user": user(["release-bot", "triage-bot"][number % 2]),
        "labels": if number.is_multiple_of(3) { json!([{"name": "bug"}]) } else { json!([]) },
        "state": "open",
        "locked": number == 4,
        "milestone": null,
        "comments": number * 3 % 7,
    })
}

pub fn issues(count: usize) -> Value {
    (1..=count).map(issue).collect()
}

pub fn rows(count: usize) -> Value {
    let row =
        |id: usize| json!({"order_id": id, "city": (["Oslo", "Lyon", "Porto"][id % 3]), "cents": id * 7919 % 10_000});
    (0..count).map(row).collect()
}

pub fn node() -> Value {
    let condition = |kind: &str, status: &str| json!({"type": kind, "status": status, "reason": format!("Kubelet{kind}"), "message": "", "lastTransitionTime": "2025-03-01T08:00:00Z"});
    let kinds = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable", "KernelDeadlock"];
    let conditions: Vec<_> =
        kinds.iter().map(|kind| condition(kind, "False")).chain([condition("Ready", "True")]).collect();
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": "worker-1",
            "resourceVersion": "4711",
            "labels": {"node-role.kubernetes.io/control-plane": "", "spot": "true"},
            "annotations": {"last-applied": r#"{"kind":"Node","metadata":{"creationTimestamp":null,"labels":{"spot":"true"}}}"#},
        },
        "spec": {"taints": [], "configSource": {}, "unschedulable": false},
        "status": {"capacity": {"cpu": "4", "pods": "110"}, "conditions": conditions},
    })
}

pub fn directory_tree() -> Value {
    let files = |stem: &str| -> Value {
        (1..=8).map(|at| json!({"name": format!("{stem}_{at}.rs"), "type": "file"})).collect()
    };
    json!([
        {"name": "README.md", "type": "file"},
        {"name": "src", "type": "directory", "children": files("part")},
        {"name": "tests", "type": "directory", "children": files("case")},
        {"name": "vendor", "type": "directory", "children": []},
    ])
}
