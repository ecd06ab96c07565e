// Tabs that hold their own value. The style sheet shows the chosen one's panel, so nothing waits for the server.
export default {
  template: `
    <div :data-tab="value">
      <q-tabs v-model="value" no-caps align="left" @update:model-value="(to) => $emit('chosen', to)"><slot /></q-tabs>
    </div>`,
  props: { first: String },
  emits: ["chosen"],
  updated: () => dispatchEvent(new Event("uncovered")), // so that its plots need not wait for the next frame
  data: ({ first }) => ({ value: first }),
};
