variable "database_url" {
  type = string
}

variable "workers" {
  description = "With 0, there is no job for them."
  type        = number
  default     = 0
}
