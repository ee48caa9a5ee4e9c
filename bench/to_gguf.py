"""Write a SmolLM2 model as GGUF for llama.cpp, for `bench/writer.py`. Needs the `gguf` package.

python bench/to_gguf.py HuggingFaceTB/SmolLM2-1.7B-Instruct smol.gguf
"""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors import safe_open

QUANTISED = gguf.GGMLQuantizationType.Q4_0


def interleaved(weights, heads):
    """llama.cpp turns neighbouring rows together, where transformers turns the two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def main(name, target):
    folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]
    out = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads)
    out.add_head_count_kv(key_heads)
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    special = {one["content"] for one in tokenizer["added_tokens"]}
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    kinds = gguf.TokenType
    out.add_token_types([kinds.CONTROL if one in special else kinds.NORMAL for one in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", "pt") as tensors:
        for key in sorted(tensors.keys()):
            weights, name = (
                tensors.get_tensor(key).float().numpy(),
                names.get_name(key, [".weight"]),
            )
            if "q_proj" in key or "k_proj" in key:
                weights = interleaved(weights, heads if "q_proj" in key else key_heads)
            if weights.ndim == 1:
                out.add_tensor(name, weights)
            else:
                out.add_tensor(name, gguf.quantize(weights, QUANTISED), raw_dtype=QUANTISED)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
