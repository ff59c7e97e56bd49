apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      containers:
        - name: shop
          image: nginx:1.27
          volumeMounts:
            - name: images
              mountPath: /srv/images
      volumes:
        - name: images
          persistentVolumeClaim:
            claimName: images
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: images
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 2Gi
