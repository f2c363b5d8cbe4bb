apiVersion: apps/v1
kind: Deployment
metadata:
  name: qg-router
spec:
  # Routers keep no state and hash alike, so any of them can take any request.
  replicas: 2
  selector:
    matchLabels: {app: qg-router}
  template:
    metadata:
      labels: {app: qg-router}
    spec:
      terminationGracePeriodSeconds: 90
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nginx
          image: qg-discovery-router
          args: [qg-replica-0, qg-replica-1, qg-replica-2]
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
          # Not /health, which would hold a replica's failure against the router.
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
          livenessProbe:
            tcpSocket: {port: http}
          lifecycle:
            # Keep listening until every node has stopped sending new connections here.
            preStop:
              exec: {command: [sleep, "10"]}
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
  name: qg-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: qg-router}
---
# What clients use, from inside the cluster.
apiVersion: v1
kind: Service
metadata:
  name: qg-discovery
spec:
  selector: {app: qg-router}
  ports:
    - {name: http, port: 8080}
