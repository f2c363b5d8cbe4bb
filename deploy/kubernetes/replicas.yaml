apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: qg-replica
spec:
  # Each replica needs a Service below, and its name among the router's arguments.
  replicas: 3
  serviceName: qg-replicas
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: qg-replica}
  template:
    metadata:
      labels: {app: qg-replica}
    spec:
      # Longer than an episode may last.
      terminationGracePeriodSeconds: 3660
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: qg-discovery
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            # Any of the server's QGDISCOVERY_ variables.
            - secretRef: {name: qg-discovery, optional: true}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {cpu: "4", memory: 4Gi}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          # A restart loses every open episode, so wait for a whole minute of silence.
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: qg-replica
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: qg-replica}
---
# Lists every replica, for Prometheus to discover.
apiVersion: v1
kind: Service
metadata:
  name: qg-replicas
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: qg-replica}
  ports:
    - {name: http, port: 8080}
---
# A Service for each replica gives it an address that outlives its pod. With
# publishNotReadyAddresses, a pod that is draining still gets the requests of its own sessions.
apiVersion: v1
kind: Service
metadata:
  name: qg-replica-0
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: qg-replica-0}
  ports:
    - {name: http, port: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: qg-replica-1
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: qg-replica-1}
  ports:
    - {name: http, port: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: qg-replica-2
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: qg-replica-2}
  ports:
    - {name: http, port: 8080}
