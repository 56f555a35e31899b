# Needs Kubernetes 1.30 or later, the image in a registry that the cluster can reach, and the keys:
#   kubectl create secret generic irispbt-keys --from-literal=keys="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: irispbt
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: irispbt
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: irispbt
    spec:
      # Else the Service below would set IRISPBT_PORT=tcp://… and stop every pod from starting.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: irispbt
          # Replace with the image in your registry.
          image: registry.example/irispbt:0.2.0
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: IRISPBT_API_KEYS_FILE
              value: /etc/irispbt/keys
          resources:
            requests:
              cpu: "2"
              memory: 1536Mi
            limits:
              cpu: "2"
              memory: 2Gi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          startupProbe:
            httpGet: &health
              path: /health
              port: http
            periodSeconds: 1
            failureThreshold: 90
          readinessProbe:
            httpGet: *health
            periodSeconds: 5
          livenessProbe:
            httpGet: *health
            timeoutSeconds: 5
            # A minute, as the service replaces a hung worker itself in half of that.
            failureThreshold: 6
          lifecycle:
            # Keeps serving while the cluster stops sending this pod new requests.
            preStop:
              sleep:
                seconds: 5
          volumeMounts:
            - name: keys
              mountPath: /etc/irispbt
              readOnly: true
            - name: kernels
              mountPath: /var/cache/irispbt
      volumes:
        - name: keys
          secret:
            secretName: irispbt-keys
            defaultMode: 0440
        - name: kernels
          emptyDir:
            sizeLimit: 128Mi
---
apiVersion: v1
# This balances connections. The pods close each after 30 s, so kept-alive clients spread to new pods.
kind: Service
metadata:
  name: irispbt
spec:
  selector:
    app.kubernetes.io/name: irispbt
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: irispbt
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: irispbt
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
