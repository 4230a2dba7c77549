# Native sidecars (Kubernetes 1.29+) start in order and stop in reverse: the app, Fluent Bit, then linestamp.
# Nothing here outlives the pod, so linestamp forwards straight on and acks withheld events after upload.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: my-app
spec:
  selector:
    matchLabels: {app: my-app}
  template:
    metadata:
      labels: {app: my-app}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      serviceAccountName: linestamp
      # The app's own time to stop, Fluent Bit's grace of 20 s, and linestamp's drain of 20 s.
      terminationGracePeriodSeconds: 75
      securityContext:
        fsGroup: 10001
      initContainers:
        - name: linestamp
          image: linestamp
          restartPolicy: Always
          env:
            - name: LINESTAMP_FORWARD
              value: forward://log-aggregator.logging.svc:24225
            - name: LINESTAMP_ARCHIVE
              value: s3://my-log-archive/linestamp
            - name: LINESTAMP_RULES
              value: /etc/linestamp/rules.toml
            # For probes and scrapes. Events still arrive on loopback alone.
            - name: LINESTAMP_METRICS
              value: 0.0.0.0:9464
          ports:
            - name: metrics
              containerPort: 9464
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 384Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: state, mountPath: /var/lib/linestamp}
            - {name: rules, mountPath: /etc/linestamp, readOnly: true}
        - name: fluent-bit
          image: fluent/fluent-bit:5.1.1
          restartPolicy: Always
          args: [-c, /etc/fluent-bit/fluent-bit.yaml]
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 384Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: logs, mountPath: /var/log/app, readOnly: true}
            - {name: buffer, mountPath: /var/lib/fluent-bit}
            - {name: fluent-bit, mountPath: /etc/fluent-bit, readOnly: true}
      containers:
        - name: app
          image: my-app
          volumeMounts:
            - {name: logs, mountPath: /var/log/app}
      volumes:
        - {name: logs, emptyDir: {}}
        - {name: buffer, emptyDir: {}}
        # Twice spool_mb: past sizeLimit the kubelet evicts the pod.
        - {name: state, emptyDir: {sizeLimit: 2Gi}}
        - {name: rules, configMap: {name: linestamp-rules}}
        - {name: fluent-bit, configMap: {name: fluent-bit}}
