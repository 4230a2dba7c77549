# Fluent Bit loops through linestamp. The loop cannot drain at shutdown, so both keep their buffers on the node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: fluent-bit
spec:
  selector:
    matchLabels: {app: fluent-bit}
  template:
    metadata:
      labels: {app: fluent-bit}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      serviceAccountName: linestamp
      terminationGracePeriodSeconds: 60
      tolerations:
        - operator: Exists
      initContainers:
        # The kubelet creates a hostPath as root, and fsGroup does not apply to it.
        - name: own-state
          image: linestamp
          command: [chown, "10001:10001", /var/lib/linestamp]
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL], add: [CHOWN]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/linestamp}
        # A native sidecar (Kubernetes 1.29+): it starts before Fluent Bit and stops after it.
        - name: linestamp
          image: linestamp
          restartPolicy: Always
          env:
            - name: LINESTAMP_FORWARD
              value: forward://127.0.0.1:24225
            - name: LINESTAMP_FORWARD_METADATA
              value: "true"
            - name: LINESTAMP_STATE_PERSISTENT
              value: "true"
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
      containers:
        - name: fluent-bit
          image: fluent/fluent-bit:5.1.1
          args: [-c, /etc/fluent-bit/fluent-bit.yaml]
          env:
            - name: NO_PROXY
              value: 127.0.0.1
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: logs, mountPath: /var/log, readOnly: true}
            - {name: buffer, mountPath: /var/lib/fluent-bit}
            - {name: fluent-bit, mountPath: /etc/fluent-bit, readOnly: true}
      volumes:
        - {name: logs, hostPath: {path: /var/log}}
        - {name: buffer, hostPath: {path: /var/lib/fluent-bit, type: DirectoryOrCreate}}
        - {name: state, hostPath: {path: /var/lib/linestamp, type: DirectoryOrCreate}}
        - {name: rules, configMap: {name: linestamp-rules}}
        - {name: fluent-bit, configMap: {name: fluent-bit}}
