// Pod specs in Go templates, with the conditions `a` and `b`. Lines marked + and - are what migrating adds and removes.
export const GO_TEMPLATES = {
  'plain lines among tags': `
    serviceAccountName: {{ .Release.Name }}-{{ printf "%s" "}}" | len }}
    {{- if .Values.a }}
    nodeSelector:
  -   OLD: ""
  +   NEW: ""
    {{- end }}
    tolerations:
      - key: OLD
        effect: NoSchedule
      - key: other
  +   - key: NEW
  +     effect: NoSchedule
`,
  'an item in a branch': `
    tolerations:
    {{- if .Values.a }}
    - key: OLD
  + - key: NEW
    {{- else if .Values.b }}
    - {key: OLD, effect: NoExecute}
  + - {key: NEW, effect: NoExecute}
    {{- end }}
    - key: other
`,
  'values that go on with the list': `
    tolerations:
      - key: OLD # ours
        effect: {{ ternary "NoSchedule" "NoExecute" .Values.a }}
  +   - key: NEW
  +     effect: {{ ternary "NoSchedule" "NoExecute" .Values.a }}
      {{- with .Values.extra }}
      {{- toYaml . | nindent 2 }}
      {{- end }}
`,
  'a last item that a branch goes on with': `
    tolerations:
    - key: OLD
  + - key: NEW
    - key: other
      {{- if .Values.a }}
      effect: NoSchedule
      {{- end }}
`,
  'a twin that is always there': `
    tolerations:
    - key: NEW
    {{- if .Values.a }}
    - key: OLD
    {{- end }}
    nodeSelector:
      NEW: ""
      {{- if .Values.b }}
  -   OLD: ""
      {{- end }}
`,
  'branches of different shapes, a loop and a comment': `
    {{- /* not {{ end }}
    of it */}}
    {{- $zones := list "x" "y" }}
    {{- if .Values.a }}
    affinity: {{- toYaml .Values.empty | nindent 2 }}
    {{- else }}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          {{- range $zones }}
          - matchExpressions:
            - { key: zone, operator: In, values: [{{ . | quote }}] }
            - { key: OLD, operator: DoesNotExist }
  +         - { key: NEW, operator: DoesNotExist }
          {{- end }}
    {{- end }}
`,
  'a named template': `
    {{- define "selector" -}}
    nodeSelector:
  -   OLD: {{ .Values.a | quote }}
  +   NEW: {{ .Values.a | quote }}
    {{- end }}
    {{ include "selector" . }}
`,
};
