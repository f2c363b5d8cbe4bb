# kubectl apply -k deploy/kubernetes. See DEPLOYMENT.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - replicas.yaml
  - router.yaml
images:
  - name: qg-discovery
    newName: registry.example.com/qg-discovery
    newTag: "1.0.0"
  - name: qg-discovery-router
    newName: registry.example.com/qg-discovery-router
    newTag: "1.0.0"
