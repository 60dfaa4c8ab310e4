# A made-up snapshot, cut down to what scheduling depends on.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: cp1
      labels:
        kubernetes.io/hostname: cp1
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: a
        node-role.kubernetes.io/control-plane: ""
    spec:
      taints: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
    status:
      allocatable: { cpu: "2", memory: 4Gi, pods: "110" }
      conditions: [{ type: Ready, status: "True" }]
      nodeInfo: { kubeletVersion: v1.34.3 }
  - apiVersion: v1
    kind: Node
    metadata:
      name: cp2
      labels:
        kubernetes.io/hostname: cp2
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: b
        node-role.kubernetes.io/control-plane: ""
    spec:
      taints: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
    status:
      allocatable: { cpu: "2", memory: 4Gi, pods: "110" }
      conditions: [{ type: Ready, status: "True" }]
      nodeInfo: { kubeletVersion: v1.34.3 }
  - apiVersion: v1
    kind: Node
    metadata:
      name: cp3
      labels:
        kubernetes.io/hostname: cp3
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: c
        node-role.kubernetes.io/control-plane: ""
    spec:
      taints: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
    status:
      allocatable: { cpu: "2", memory: 4Gi, pods: "110" }
      conditions: [{ type: Ready, status: "True" }]
      nodeInfo: { kubeletVersion: v1.34.3 }
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker1
      labels:
        kubernetes.io/hostname: worker1
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: a
    status:
      allocatable: { cpu: "2", memory: 4Gi, pods: "110" }
      conditions: [{ type: Ready, status: "True" }]
      nodeInfo: { kubeletVersion: v1.34.3 }
  - apiVersion: v1
    kind: Pod
    metadata: { name: kube-apiserver-cp1, namespace: kube-system }
    spec:
      nodeName: cp1
      containers: [{ name: kube-apiserver, resources: { requests: { cpu: 250m } } }]
  - apiVersion: v1
    kind: Pod
    metadata: { name: kube-apiserver-cp2, namespace: kube-system }
    spec:
      nodeName: cp2
      containers: [{ name: kube-apiserver, resources: { requests: { cpu: 250m } } }]
  - apiVersion: v1
    kind: Pod
    metadata: { name: kube-apiserver-cp3, namespace: kube-system }
    spec:
      nodeName: cp3
      containers: [{ name: kube-apiserver, resources: { requests: { cpu: 250m } } }]
