#!/bin/bash
# Compares two models for every star of a table, on 16 GPUs. Submit it again to go on.
#SBATCH --job-name=stars
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=16
#SBATCH --time=4:00:00
set -euo pipefail

# The ranks would otherwise all compile into one network folder.
export KILOCHAIN_CACHE=/tmp/kilochain-$USER

# --mpi=pmi2 suits MPICH, and --mpi=pmix Open MPI. The status is 3 if the time runs out.
srun --mpi=pmi2 --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  kilochain compare stars.csv cauchy.model normal.model --by star --device cuda \
  --out results --resume --max-time 3:50:00 >stars.txt
