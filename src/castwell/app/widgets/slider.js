// A slider that holds its own value, so that moving it doesn't redraw the rest of the page.
export default {
  template: `
    <div>
      <div class="slider-head"><span>{{ name }}</span><span class="slider-value">{{ said }}</span></div>
      <q-slider :model-value="value" :min="ends[0]" :max="ends[1]" :step="ends[2]" dense thumb-size="18px"
        :aria-label="name" :aria-valuetext="said" @pan="(phase) => (held = phase === 'start')"
        @update:model-value="(to) => $emit('move', (value = to))" @change="(to) => $emit('release', to)" />
    </div>`,
  props: { name: String, ends: Array, placed: Object },
  emits: ["move", "release"],
  data: () => ({ value: 0, said: "", held: false }),
  watch: {
    "placed.count": {
      immediate: true,
      handler() {
        if (!this.held) ({ value: this.value, said: this.said } = this.placed);
      },
    },
  },
  methods: {
    say(words) {
      this.said = words;
    },
  },
};
